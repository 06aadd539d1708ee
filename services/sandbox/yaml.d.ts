/** The build inlines an imported YAML file as text. */
declare module '*.yaml' {
  const text: string;
  export default text;
}
