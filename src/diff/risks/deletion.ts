import { lastApplied } from '../../kube/last-applied.ts';
import { groupKindOf, groupOf, type KubeObject } from '../../kube/object.ts';
import { valueAt } from '../../util/field-path.ts';
import { own, type Json } from '../../util/json.ts';
import { withRisks, type Change, type RiskDetail } from '../change.ts';
import type { Prediction } from '../predict.ts';
import { blocking } from './blocking.ts';

const STATEFUL_SET = 'StatefulSet.apps';
const RETENTION = 'persistentVolumeClaimRetentionPolicy';

const LOST_WITH: Record<string, string> = {
  Namespace: 'everything in it is deleted too',
  PersistentVolumeClaim: 'its volume is released, and erased unless the reclaim policy is Retain',
  PersistentVolume: 'the cluster loses its record of the storage, which may be erased',
  'CustomResourceDefinition.apiextensions.k8s.io': 'every object of its kind is deleted too',
};

/** The kinds whose operator deletes a database, a queue or a volume along with the object, by API group. */
const OPERATED: Record<string, string[]> = {
  'postgresql.cnpg.io': ['Cluster'],
  'acid.zalan.do': ['postgresql'],
  'postgres-operator.crunchydata.com': ['PostgresCluster'],
  'stackgres.io': ['SGCluster', 'SGShardedCluster'],
  'pgv2.percona.com': ['PerconaPGCluster'],
  'pxc.percona.com': ['PerconaXtraDBCluster'],
  'ps.percona.com': ['PerconaServerMySQL'],
  'psmdb.percona.com': ['PerconaServerMongoDB'],
  'mysql.oracle.com': ['InnoDBCluster'],
  'moco.cybozu.com': ['MySQLCluster'],
  'k8s.mariadb.com': ['MariaDB', 'Database'],
  'planetscale.com': ['VitessCluster'],
  'pingcap.com': ['TidbCluster'],
  'crdb.cockroachlabs.com': ['CrdbCluster'],
  'mongodbcommunity.mongodb.com': ['MongoDBCommunity'],
  'mongodb.com': ['MongoDB'],
  'cassandra.datastax.com': ['CassandraDatacenter'],
  'k8ssandra.io': ['K8ssandraCluster'],
  'scylla.scylladb.com': ['ScyllaCluster'],
  'couchbase.com': ['CouchbaseCluster', 'CouchbaseBucket'],
  'clickhouse.altinity.com': ['ClickHouseInstallation'],
  'elasticsearch.k8s.elastic.co': ['Elasticsearch'],
  'opensearch.opster.io': ['OpenSearchCluster'],
  'apps.kubeblocks.io': ['Cluster'],
  'kubedb.com': ['Postgres', 'MySQL', 'MariaDB', 'MongoDB', 'Redis', 'Elasticsearch'],
  'databases.spotahome.com': ['RedisFailover'],
  'redis.redis.opstreelabs.in': ['Redis', 'RedisCluster', 'RedisReplication'],
  'app.redislabs.com': ['RedisEnterpriseCluster', 'RedisEnterpriseDatabase'],
  'kafka.strimzi.io': ['Kafka', 'KafkaNodePool', 'KafkaTopic'],
  'cluster.redpanda.com': ['Redpanda', 'Topic'],
  'rabbitmq.com': ['RabbitmqCluster', 'Queue', 'Vhost'],
  'ceph.rook.io': ['CephCluster', 'CephBlockPool', 'CephFilesystem', 'CephObjectStore'],
  'ocs.openshift.io': ['StorageCluster'],
  'longhorn.io': ['Volume'],
  'minio.min.io': ['Tenant'],
  'objectbucket.io': ['ObjectBucketClaim'],
  'snapshot.storage.k8s.io': ['VolumeSnapshot', 'VolumeSnapshotContent'],
  'cdi.kubevirt.io': ['DataVolume'],
  'rds.services.k8s.aws': ['DBInstance', 'DBCluster'],
  'dynamodb.services.k8s.aws': ['Table'],
  's3.services.k8s.aws': ['Bucket'],
  'rds.aws.upbound.io': ['Instance', 'Cluster'],
  's3.aws.upbound.io': ['Bucket'],
  'sql.cnrm.cloud.google.com': ['SQLInstance', 'SQLDatabase'],
  'storage.cnrm.cloud.google.com': ['StorageBucket'],
};

/** What is lost with an object that is pruned, or deleted to be created again. */
export function dataLossOnDeletion(live: KubeObject, how: 'deleted' | 'deleted and created again'): RiskDetail[] {
  const loss = deletesClaims(live, 'whenDeleted')
    ? 'its retention policy deletes its claims too'
    : (own(LOST_WITH, groupKindOf(live)) ?? (isOperated(live) && 'its operator may delete the data that it holds'));
  return loss ? [blocking('data-loss', live, `it is ${how}, so ${loss}`)] : [];
}

function isOperated({ apiVersion, kind }: KubeObject): boolean {
  return own(OPERATED, groupOf(apiVersion))?.includes(kind) ?? false;
}

/** The change with `data-loss`, if it deletes an object of one of the `kinds`, each written as `Kind.group`. */
export function withStatedDataLoss(change: Change, kinds: readonly string[]): Change {
  const { action, risks, apiVersion, kind, namespace, name } = change;
  const isDeleted = action === 'delete' || risks.includes('recreate');
  if (!isDeleted || risks.includes('data-loss') || !kinds.includes(groupKindOf(change))) return change;
  const object = { apiVersion, kind, metadata: { name, ...(namespace && { namespace }) } };
  return withRisks(change, [blocking('data-loss', object, 'it is deleted, and its kind is among dataLossKinds')]);
}

/** Why it cannot be told whether a deletion loses data. */
export function uncertaintiesOfDeletion(live: KubeObject): string[] {
  const isUnknown = groupKindOf(live) === STATEFUL_SET && specOf(live) === undefined;
  return isUnknown ? ['only its metadata was read, so its retention policy may delete its claims unseen'] : [];
}

export function dataLossOnScaling({ before, after }: Prediction): RiskDetail[] {
  if (!deletesClaims(after, 'whenScaled')) return [];
  const [old, next] = [ordinalsOf(before), ordinalsOf(after)];
  const staying = Math.max(0, Math.min(old.end, next.end) - Math.max(old.start, next.start));
  const leaving = old.end - old.start - staying;
  if (leaving <= 0) return [];
  const message = `it loses ${leaving} of its pods, and its retention policy deletes their claims`;
  const to = `replicas=${next.end - next.start}${next.start === 0 ? '' : `,start=${next.start}`}`;
  return [blocking('data-loss', after, message, to)];
}

function deletesClaims(object: KubeObject, when: 'whenDeleted' | 'whenScaled'): boolean {
  if (groupKindOf(object) !== STATEFUL_SET) return false;
  const spec = specOf(object);
  return valueAt(spec, [RETENTION, when]) === 'Delete' && valueAt(spec, ['volumeClaimTemplates', 0]) !== undefined;
}

/** Of an object that is pruned a cluster gives only the metadata, where a client-side apply leaves a copy of the rest. */
function specOf(object: KubeObject): Json | undefined {
  return object.spec ?? lastApplied(object)?.spec;
}

function ordinalsOf({ spec }: KubeObject): { start: number; end: number } {
  const start = Number(valueAt(spec, ['ordinals', 'start']) ?? 0);
  return { start, end: start + Number(valueAt(spec, ['replicas']) ?? 1) };
}
