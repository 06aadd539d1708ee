/** The same inputs in every run, so that a failure repeats. FUZZ_SEED explores others. */
export const seedOr = (usual: number) => Number(process.env.FUZZ_SEED ?? usual);
