import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { loopback, reservePort } from '../../../services/sandbox/ports.ts';

/** Rewrites what a client sends. Throwing ends the connection. */
export type Filter = (sent: AsyncIterable<Buffer>) => AsyncIterable<Buffer>;

interface Link {
  client: Socket;
  server: Socket;
  lost: boolean;
}

/** The network between pgherd and one server. */
export class TcpProxy {
  readonly #links = new Set<Link>();
  readonly #listener = createServer({ noDelay: true }, (client) => void this.#link(client));
  #stalled = Promise.resolve();
  #losing = false;
  port = 0;
  target: number;
  /** For the connections that are made from now on. */
  filter: Filter = (sent) => sent;

  constructor(target: number) {
    this.target = target;
  }

  async start() {
    this.port = await reservePort();
    await once(this.#listener.listen(this.port, loopback), 'listening');
    return this;
  }

  /** Holds all bytes back, as a partition does that heals before TCP gives up. Returns the end of the fault. */
  stall() {
    let resume = () => {};
    this.#stalled = new Promise((resolve) => {
      resume = resolve;
    });
    return resume;
  }

  /** The open connections, and those made until the fault ends, stay silent for good: their peer has vanished. */
  blackHole() {
    this.#losing = true;
    for (const link of this.#links) link.lost = true;
    return () => {
      this.#losing = false;
    };
  }

  cut() {
    for (const link of this.#links) this.#unlink(link);
  }

  close() {
    this.#listener.close();
    this.cut();
  }

  async #link(client: Socket) {
    const link = { client, server: connect({ host: loopback, port: this.target, noDelay: true }), lost: this.#losing };
    this.#links.add(link);
    for (const socket of [client, link.server]) socket.on('error', () => {});
    const answering = this.#carry(link, link.server, client);
    void answering.then(() => link.lost || client.end());
    await this.#carry(link, this.filter(client), link.server);
    this.#links.delete(link);
    link.server.destroySoon();
  }

  async #carry(link: Link, from: AsyncIterable<Buffer>, to: Socket) {
    try {
      for await (const chunk of from) {
        await this.#stalled;
        if (!link.lost) to.write(chunk);
      }
    } catch {
      // A reset ends the link as a close does.
    }
  }

  #unlink({ client, server }: Link) {
    client.destroy();
    server.destroy();
  }
}
