import { describe } from 'vitest';
import { peerBinary } from '../../support/peer.ts';
import { configurations } from './cases.ts';
import { testHandovers } from './handover.ts';

describe.skipIf(!peerBinary)('with Patroni on ConfigMaps', () => testHandovers(configurations.ConfigMaps));
