/** pgherd's own fields for users and their Secrets, in both kinds. */
export const credentialAdditions = {};
