/** pgherd's own fields for databases, in both kinds. */
export const databaseAdditions = {};

/** pgherd's own fields within an entry of `preparedDatabases`. */
export const preparedDatabaseAdditions = {};
