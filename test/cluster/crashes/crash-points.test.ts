// The crash points that need pods; test/faults has the others. The worker is killed after each side effect of a story,
// and a new one takes over, until the story has come to its end.
import { test } from 'vitest';
import * as pods from './pod-stories.ts';
import * as sql from './sql-stories.ts';
import { allStories, useStage } from './stage.ts';

const play = useStage({ numberOfInstances: 2 });

const usual = [pods.raisedLimit, pods.roll];
const further = [
  sql.pooler,
  sql.olderPoolerRevocation,
  pods.upgrade,
  sql.revocation,
  pods.parameter,
  pods.loweredLimit,
  pods.markedRestart,
  pods.switchover,
  pods.unansweredSwitchover,
  pods.grownVolume,
  pods.scaleDown,
  pods.unansweredRoll,
  sql.editedSuperuser,
  sql.deletedSuperuser,
  sql.rotated('postgres'),
  sql.rotated('standby'),
];

for (const story of usual) test(story.name, () => play(story));
for (const story of further) test.runIf(allStories)(story.name, () => play(story));
