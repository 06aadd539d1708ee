import type { RunningCluster } from '../support/running-cluster.ts';

const role = (oid: string) => `coalesce(pg_get_userbyid(nullif(${oid}, 0)), 'PUBLIC')`;

const ofServer = `
  SELECT format('role %s: %s', rolname, concat_ws(' ',
           CASE WHEN rolsuper THEN 'superuser' END, CASE WHEN rolinherit THEN 'inherit' END,
           CASE WHEN rolcreaterole THEN 'createrole' END, CASE WHEN rolcreatedb THEN 'createdb' END,
           CASE WHEN rolcanlogin THEN 'login' END, CASE WHEN rolreplication THEN 'replication' END,
           CASE WHEN rolbypassrls THEN 'bypassrls' END, 'limit ' || nullif(rolconnlimit, -1),
           'password ' || substring(rolpassword FROM '^(md5|SCRAM)'))) AS fact FROM pg_authid
  UNION SELECT format('role %s has an end date', rolname) FROM pg_authid WHERE rolvaliduntil < 'infinity'
  UNION SELECT format('%s is in %s%s', ${role('member')}, ${role('roleid')}, CASE WHEN admin_option THEN ' as admin' END)
          FROM pg_auth_members
  UNION SELECT format('role %s sets %s to %s', ${role('setrole')}, split_part(setting, '=', 1),
           ARRAY(SELECT unnest(string_to_array(split_part(setting, '=', 2), ', ')) ORDER BY 1))
          FROM pg_db_role_setting, unnest(setconfig) setting
  UNION SELECT format('database %s of %s: %s', datname, ${role('datdba')}, datacl) FROM pg_database`;

const ofDatabase = `
  SELECT format('schema %s of %s', nspname, ${role('nspowner')}) AS fact FROM pg_namespace
  UNION SELECT format('schema %s: %s for %s', nspname, privilege_type, ${role('grantee')})
          FROM pg_namespace, aclexplode(nspacl) WHERE grantee <> nspowner
  UNION SELECT format('new %s of %s in %s: %s for %s', defaclobjtype, ${role('defaclrole')}, defaclnamespace::regnamespace,
                      privilege_type, ${role('grantee')}) FROM pg_default_acl, aclexplode(defaclacl)
  UNION SELECT format('extension %s in %s', extname, extnamespace::regnamespace) FROM pg_extension
  UNION SELECT format('function %s: %s for %s', p.oid::regprocedure, privilege_type, ${role('grantee')})
          FROM pg_proc p, aclexplode(proacl) WHERE proname = 'user_lookup'`;

/** The roles, databases and privileges of a cluster, as sorted sentences. */
export async function catalogOf(cluster: RunningCluster): Promise<string[]> {
  const facts = (await cluster.eventualSql(ofServer)).map(({ fact }) => fact);
  for (const { datname } of await cluster.eventualSql('SELECT datname FROM pg_database WHERE datallowconn')) {
    const rows = await cluster.eventualSql(ofDatabase, { database: datname });
    facts.push(...rows.map(({ fact }) => `${datname}: ${fact}`));
  }
  return facts.sort();
}
