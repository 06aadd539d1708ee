/** pgherd's own fields for the Services of a `postgresql`. */
export const serviceAdditions = {};
