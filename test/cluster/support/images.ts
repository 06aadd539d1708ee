/** The image that test/bed/images/NAME builds, or what PGHERD_TEST_IMAGE_<NAME> gives in its place. */
export function image(name: string, tag = '1') {
  return process.env[`PGHERD_TEST_IMAGE_${name.toUpperCase().replaceAll('-', '_')}`] ?? `localhost/bed/${name}:${tag}`;
}

export const postgresImage = image('postgres', '17');

/** The same under another name, to roll to. */
export const nextPostgresImage = process.env.PGHERD_TEST_IMAGE_POSTGRES_NEXT ?? 'localhost/bed/postgres:17-next';
