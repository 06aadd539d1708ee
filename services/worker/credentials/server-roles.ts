import { ownerKey } from '../../../shared/domain/apply-plan.ts';
import type { RoleChange } from '../../../shared/domain/roles/change.ts';
import { planCreation, planUpdate, type Target } from '../../../shared/domain/roles/converge.ts';
import type { RoleState } from '../../../shared/domain/roles/state.ts';
import { describeFailure } from '../../../shared/domain/sql.ts';
import { applyChanges } from '../../../shared/postgres/changes.ts';
import type { Session } from '../../../shared/postgres/session.ts';
import type { JobContext } from '../job.ts';
import type { Finding } from './findings.ts';

/** The roles of a server as one run sees them: read once, and kept up to date with the run's own changes. */
export class ServerRoles {
  readonly context: JobContext;
  readonly session: Session;
  readonly catalog: Map<string, RoleState>;
  readonly findings: Finding[] = [];
  readonly created = new Set<string>();
  /** The users with a role or login on which an open transaction held a lock. */
  readonly locked = new Set<string>();

  constructor(context: JobContext, session: Session, catalog: Map<string, RoleState>) {
    this.context = context;
    this.session = session;
    this.catalog = catalog;
  }

  /** Returns the names of the roles whose change the server refused. */
  async apply(changes: readonly RoleChange[]): Promise<Set<string>> {
    const failures = await applyChanges(this.session, this.context.perform, changes);
    const failed = new Set(failures.map(({ change }) => change.after.name));
    for (const { after } of changes) if (!failed.has(after.name)) this.catalog.set(after.name, after);
    for (const failure of failures) {
      const { name, marker } = failure.change.after;
      const role = marker?.loginOf ?? name;
      if (failure.code === '55P03') this.locked.add(role);
      this.findings.push({ role, reason: 'RoleFailed', message: describeFailure(failure) });
    }
    return failed;
  }

  /** Creates the missing roles, then updates all. `eventFor` names the event that a creation deserves. */
  async converge(targets: readonly Target[], eventFor?: (target: Target) => string | undefined): Promise<void> {
    const owner = ownerKey(this.context.cluster);
    const missing = targets.filter(({ name }) => !this.catalog.has(name));
    const refused = await this.apply(missing.map((target) => planCreation(target, owner, eventFor?.(target))));
    for (const { name } of missing) if (!refused.has(name)) this.created.add(name);
    await this.apply(
      targets.flatMap((target) => {
        const found = this.catalog.get(target.name);
        return found ? [planUpdate(target, found, this.catalog, owner)] : [];
      }),
    );
  }

  /** The role, if it is this manifest's. */
  own(name: string): RoleState | undefined {
    const role = this.catalog.get(name);
    return role?.marker?.owner === ownerKey(this.context.cluster) ? role : undefined;
  }
}
