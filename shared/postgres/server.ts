import { ConnectError, connect, type Endpoint, hangUp, type Login, type Settings } from './connect.ts';
import { Session } from './session.ts';

/** A PostgreSQL server, and the administrator as whom pgherd works on it. */
export class Server {
  readonly endpoint: Endpoint;
  /** Where roles are read and locks are taken. */
  readonly database: string;
  readonly admin: Login;
  readonly #settings: Settings;

  constructor(endpoint: Endpoint, admin: Login, database: string, settings: Settings = {}) {
    this.endpoint = endpoint;
    this.database = database;
    this.admin = admin;
    this.#settings = settings;
  }

  /** Throws a `ConnectError` if no session comes about. Its code is 3D000 if the database does not exist. */
  async withSession<T>(database: string, work: (session: Session) => Promise<T>): Promise<T> {
    return Session.over(() => connect(this.endpoint, this.admin, database, this.#settings), work);
  }

  withAdmin(admin: Login): Server {
    return new Server(this.endpoint, admin, this.database, this.#settings);
  }

  /** Another member of the same cluster. */
  at(address: string): Server {
    return new Server({ ...this.endpoint, host: address, address }, this.admin, this.database, this.#settings);
  }

  /** The same, with sessions in which PostgreSQL refuses to write. */
  readOnly(): Server {
    const settings = { ...this.#settings, default_transaction_read_only: 'on' };
    return new Server(this.endpoint, this.admin, this.database, settings);
  }

  /** True only if the server says that the password is wrong. Any other refusal says nothing about it. */
  async refusesPassword(login: Login): Promise<boolean> {
    try {
      hangUp(await connect(this.endpoint, login, this.database));
      return false;
    } catch (error) {
      return error instanceof ConnectError && error.wrongPassword;
    }
  }
}
