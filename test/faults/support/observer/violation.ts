export const invariants = {
  edits: 'Every accepted edit takes effect',
  logins: 'A published credential logs in',
  strays: 'One Secret per user, and no stray role or pending Secret at rest',
  leaks: 'No password appears outside its Secret',
  foreign: 'Nothing foreign is changed, and no data is deleted',
  rest: 'At rest there are no writes',
};

export interface Violation {
  invariant: keyof typeof invariants;
  tenant?: string;
  message: string;
}
