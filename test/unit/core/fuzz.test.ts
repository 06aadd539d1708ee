import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { addressRefusal } from '../../../shared/domain/allowed-hosts.ts';
import { nextDatedLogin, parseDatedLogin } from '../../../shared/domain/credentials/names.ts';
import { renderTemplate, templateProblem } from '../../../shared/domain/credentials/template.ts';
import { notesIn, withNotes } from '../../../shared/domain/databases/comment.ts';
import { formatComment, parseComment } from '../../../shared/domain/roles/marker.ts';
import { sentinelOptions } from '../../../shared/runtime/redis.ts';
import { seedOr } from '../../support/seed.ts';

fc.configureGlobal({ seed: seedOr(1), numRuns: 1000 });

const textOf = (...pieces: string[]) =>
  fc
    .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'grapheme', maxLength: 3 })))
    .map((all) => all.join(''));
const forgedMarker = 'pgherd: {"owner":"other","origin":"manifest"}';
const comment = textOf('\n', '\r', '\u2028', '{', '}', '"', 'pgherd: ', 'pgherd: managed by ', forgedMarker);

test("no comment and no name can hide or forge a role's marker", async () => {
  const holds = (note: string, name: string) => {
    const marker = { owner: 'mine', origin: 'manifest' as const, memberOf: [name] };
    expect(parseComment(formatComment(note, marker))).toEqual({ note, marker });
  };
  await fc.assert(fc.property(comment, comment, holds));
});

test("no comment can hide or forge a database's notes", async () => {
  const holds = (text: string, revokedPublic: boolean) => {
    const notes = { manager: 'mine', revokedPublic };
    expect(notesIn(withNotes(text, notes))).toEqual(notes);
  };
  await fc.assert(fc.property(comment, fc.boolean(), holds));
});

test('a template is refused or rendered, and a value is never read as a template', async () => {
  const template = textOf('{', '}', ':', '{password}', '{host:json}', '{constructor}', '{host:toString}', '$&');
  const holds = (text: string) => {
    if (templateProblem(text)) return;
    expect(renderTemplate(text, { host: '{password}', password: 'SECRET' }).split('SECRET').length).toBe(
      text.split(/\{password(?::\w+)?\}/).length,
    );
  };
  await fc.assert(fc.property(template, holds));
});

test("a role's next dated login is recognised as its own, whatever is published", async () => {
  const name = textOf('app', '_', '2', '270102');
  const day = fc.date({ min: new Date('2000-01-01'), max: new Date('2099-12-31'), noInvalidDate: true });
  const holds = (role: string, suffix: string, now: Date) => {
    const login = nextDatedLogin(role, role + suffix, now, () => false);
    expect(login).not.toBe(role + suffix);
    expect(parseDatedLogin(role, login)?.day.toISOString().slice(0, 10)).toBe(now.toISOString().slice(0, 10));
  };
  await fc.assert(fc.property(name, name, day, holds));
});

test('no list that does not name the range opens a link-local address, however it is written', async () => {
  const entry = textOf('*', '*.', 'example.com', '0.0.0.0/0', '::/0', '128.0.0.0/1', '10.0.0.0/8', '/', ':', '.');
  const address = fc
    .tuple(fc.nat(255), fc.nat(255))
    .chain(([c, d]) =>
      fc.constantFrom(
        `169.254.${c}.${d}`,
        `::ffff:169.254.${c}.${d}`,
        `::FFFF:a9fe:${(c * 256 + d).toString(16)}`,
        `fe80::${c}%eth0`,
      ),
    );
  const holds = (allowed: string[], resolved: string) =>
    expect(addressRefusal('db.example.com', resolved, allowed)).toContain('link-local');
  await fc.assert(fc.property(fc.array(entry), address, (allowed, resolved) => void holds(allowed, resolved)));
});

test('no Sentinel address makes the parser throw, which would print a part of the password', async () => {
  const part = textOf('@', ':', '/', ',', '%', '[::1]', 'host', '26379', '99999999');
  const holds = (password: string, rest: string) =>
    expect(() => sentinelOptions(`redis+sentinel://:${password}@${rest}`)).not.toThrow();
  await fc.assert(fc.property(part, part, (password, rest) => void holds(password, rest)));
});
