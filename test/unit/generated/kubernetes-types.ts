import * as kubernetes from '@kubernetes/client-node';

const roots = ['Container', 'LabelSelector', 'NodeAffinity', 'Toleration', 'TopologySpreadConstraint', 'Volume'];

/** The fields of the Kubernetes types that manifests embed, from client-node's models, which take too long to load. */
export function kubernetesTypes() {
  const types = new Map<string, Record<string, string>>();

  function nameOf(modelType: string): string {
    const [, item] = /^Array<(.+)>$/.exec(modelType) ?? [];
    if (item) return `${nameOf(item)}[]`;
    if (modelType === 'number' || modelType === 'boolean') return modelType;
    // Quantities and ports are strings to the models, and may be written as numbers.
    if (!modelType.startsWith('V1')) return 'any';

    const name = modelType.slice(2);
    if (!types.has(name)) {
      const fields = Reflect.get(kubernetes, modelType).getAttributeTypeMap();
      types.set(name, Object.fromEntries(fields.map(({ baseName, type }) => [baseName, nameOf(type)])));
    }
    return name;
  }

  for (const root of roots) nameOf(`V1${root}`);
  const { name: _, ...volumeSource } = types.get('Volume') ?? {};
  types.set('VolumeSource', volumeSource);
  types.delete('Volume');

  const lines = [...types].map(([name, fields]) => `  "${name}": ${JSON.stringify(fields)}`);
  return `{\n${lines.sort().join(',\n')}\n}\n`;
}
