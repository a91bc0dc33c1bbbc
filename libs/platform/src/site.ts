import { Inject, Injectable } from '@nestjs/common';
import { CONFIG, type Config } from './config.js';

/** Where others reach this deployment. Links never come from a request's Host header. */
@Injectable()
export class Site {
  private port: number;

  constructor(@Inject(CONFIG) private readonly config: Config) {
    this.port = config.port;
  }

  /** Port 0 leaves the choice to the system, so the port is known only once the server listens. */
  listeningOn(port: number): void {
    this.port = port;
  }

  /** Where this machine reaches it. */
  get localUrl(): string {
    const { host, tlsCert } = this.config;
    const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
    const name = reachable.includes(':') ? `[${reachable}]` : reachable;
    return `${tlsCert ? 'https' : 'http'}://${name}:${this.port}`;
  }

  urlOf(path: string): string {
    return (this.config.publicUrl ?? this.localUrl) + path;
  }
}
