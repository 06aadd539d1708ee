import type { Credential, Holding } from '../../../../shared/domain/credentials/credential.ts';
import { firstCredential } from '../../../../shared/domain/credentials/schedule.ts';
import { buildSecret } from '../../../../shared/domain/credentials/secret.ts';
import { Stalled } from '../../../../shared/domain/outcome.ts';
import { whyNoSql } from '../../../../shared/domain/sql-access.ts';
import { allFinished } from '../../../../shared/kube/children.ts';
import { isConflict, KubeError } from '../../../../shared/kube/errors.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import { copyRefusal, deliverCopy, withdrawCopies } from '../../credentials/copies.ts';
import { aboutRole, type Finding } from '../../credentials/findings.ts';
import { aboutSecret } from '../../credentials/read-secrets.ts';
import type { JobContext } from '../../job.ts';
import { primaryOf } from '../../remote.ts';

/** One run over a cluster's Secrets. It asks each question of the API server once, however many users raise it. */
export class SecretSync {
  readonly findings: Finding[] = [];
  /** The users whose Secret got a password from this run. */
  readonly filled: Holding[] = [];
  readonly #context: JobContext;
  readonly #hasSql: boolean;
  readonly #refusals = new Map<string, Promise<string | undefined>>();
  #primary: Promise<unknown> | undefined;

  constructor(context: JobContext) {
    this.#context = context;
    this.#hasSql = whyNoSql(context.cluster, context.config) === undefined;
  }

  async run(holding: Holding): Promise<void> {
    if (holding.keptBy) return;
    const credential = await this.#credentialFor(holding);
    if (credential) await this.#isolated(holding, 'cannot be written', () => this.#write(holding, credential));
    else {
      // The job user-init publishes it, and then wakes this one.
      const extras = { waiting: true, final: true };
      this.findings.push(aboutRole(holding.user.name, 'AwaitingRole', 'its Secret follows once it can log in', extras));
    }
  }

  async #credentialFor({ user, published }: Holding): Promise<Credential | undefined> {
    const { cluster, now } = this.#context;
    const { source } = user.credential;
    const outdated = source.type === 'given' && published?.password !== source.password;
    if (!this.#hasSql) return published && !outdated ? published : firstCredential(cluster, user, now);
    if (published || user.origin !== 'system') return published;
    // A pod cannot start without these, so until one serves they have to come first.
    this.#primary ??= primaryOf(this.#context);
    return (await this.#primary) ? undefined : firstCredential(cluster, user, now);
  }

  async #write(holding: Holding, credential: Credential): Promise<void> {
    const context = this.#context;
    const { user, live } = holding;
    const copies = await this.#consentingTargets(holding);
    if (live) await withdrawCopies(context, live, copies);
    const desired = buildSecret(context, holding, credential, { copies });
    holding.live = await context.children.apply(resources.Secret, desired, live);
    if (!live || credential !== holding.published) this.filled.push(holding);
    await allFinished(
      copies.map((namespace) =>
        this.#isolated(holding, 'cannot be copied', () => deliverCopy(context, user, desired, namespace)),
      ),
    );
  }

  async #consentingTargets({ user }: Holding): Promise<string[]> {
    const consenting: string[] = [];
    for (const namespace of user.credential.copyTo) {
      if (!this.#refusals.has(namespace)) this.#refusals.set(namespace, copyRefusal(this.#context, namespace));
      const refusal = await this.#refusals.get(namespace);
      if (refusal) this.findings.push(aboutSecret(user, 'CopyRefused', `is not copied: ${refusal}`));
      else consenting.push(namespace);
    }
    return consenting;
  }

  /** A refusal becomes a finding about this user. A conflict is thrown, so that the job reads afresh. */
  async #isolated({ user }: Holding, problem: string, write: () => Promise<void>): Promise<void> {
    try {
      await write();
    } catch (error) {
      if (isConflict(error) || !(error instanceof KubeError || error instanceof Stalled)) throw error;
      this.findings.push(aboutSecret(user, 'SecretRefused', `${problem}: ${error.message}`));
    }
  }
}
