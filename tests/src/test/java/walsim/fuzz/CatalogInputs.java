package walsim.fuzz;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.commons.compress.archivers.examples.Expander;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import walsim.analysis.replay.RecordedCluster;
import walsim.analysis.replay.WalOpener;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.CollationDefinition;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Relation;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.Page;
import walsim.wal.Bytes;
import walsim.wal.CompressedFiles;
import walsim.wal.FileIo;
import walsim.wal.ForkNumber;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.segment.SegmentFiles;

/**
 * Corrupts a real catalog in the buffer pool, where no checksum protects it, and reads the
 * definition of one relation. An input selects the relation (2 bytes), and continues with edits: a
 * page (2 bytes), an offset (2) and an XOR mask (1). An even page number selects among the pages
 * that contain the relation's OID, and an odd one among all pages.
 */
final class CatalogInputs implements AutoCloseable {
  private static final Path RECORDING =
      Path.of("../replay/src/main/resources/walsim/cli/training.tar.zst");
  private static final int SELECTOR_SIZE = 2;
  private static final int EDIT_SIZE = 5;

  /** One input in 16 also scans all of pg_class, which takes longer than the lookups. */
  private static final int FIRST_SCANNING_SELECTOR = 0xF000;

  private final RecordedCluster cluster;

  /** These stay pinned. */
  private final List<Buffer> buffers = new ArrayList<>();

  private final List<Integer> relationOids;
  private final Map<Integer, List<Buffer>> buffersByOid = new HashMap<>();

  CatalogInputs(Path scratch) {
    FileIo.run(() -> {
      try (var archive = new TarArchiveInputStream(CompressedFiles.open(RECORDING))) {
        new Expander().expand(archive, scratch);
      }
    });
    cluster =
        RecordedCluster.open(
            WalOpener.open(List.of(scratch.resolve("wal")), SegmentFiles.LATEST_TIMELINE),
            scratch.resolve("base"));
    cluster.replay(RecoveryTarget.END_OF_WAL);
    BufferPool pool = cluster.engine().bufferPool();
    DatabaseCatalog intact = openDatabase();
    for (int oid : ClusterCatalog.LOCAL_CATALOG_OIDS) {
      RelationFork fork =
          pool.getFork(intact.findRelation(oid).orElseThrow().requireLocator(), ForkNumber.MAIN);
      for (int block = 0; block < pool.getBlockCount(fork); block++) {
        buffers.add(pool.pin(fork, block));
      }
    }
    relationOids = intact.listRelations().stream().map(Relation::oid).toList();
    relationOids.forEach(oid -> buffersByOid.put(oid, new ArrayList<>()));
    buffers.forEach(this::indexByOid);
  }

  /** The first seed changes nothing, and the others have up to 128 random edits. */
  static List<byte[]> createSeeds() {
    var random = new SplittableRandom(1);
    var seeds = new ArrayList<>(List.of(new byte[SELECTOR_SIZE + EDIT_SIZE]));
    for (int editCount = 1; editCount <= 128; editCount *= 2) {
      seeds.add(new byte[SELECTOR_SIZE + editCount * EDIT_SIZE]);
      random.nextBytes(seeds.getLast());
    }
    return seeds;
  }

  void readDefinition(byte[] input) {
    if (input.length < SELECTOR_SIZE) {
      return;
    }
    int selector = Bytes.getUint16(input, 0);
    int oid = relationOids.get(selector % relationOids.size());
    toggleEdits(input, oid);
    try {
      DatabaseCatalog catalog = openDatabase();
      if (selector >= FIRST_SCANNING_SELECTOR) {
        catalog.listRelations();
      }
      catalog
          .findRelation(oid)
          .ifPresent(relation -> {
            catalog.findRelations(relation.name());
            catalog.getDescriptor(relation);
            catalog.listIndexes(relation);
            catalog.listChildren(relation);
            catalog.listParents(relation);
            catalog.findOwner(relation);
          });
      catalog.getCollation(CollationDefinition.DEFAULT_OID);
    } finally {
      toggleEdits(input, oid);
    }
  }

  /** Returns the bytes of a catalog's first page, which stays pinned. */
  byte[] pinFirstPage(int oid) {
    BufferPool pool = cluster.engine().bufferPool();
    Relation relation = openDatabase().findRelation(oid).orElseThrow();
    buffers.add(pool.pin(pool.getFork(relation.requireLocator(), ForkNumber.MAIN), 0));
    return buffers.getLast().page().bytes();
  }

  DatabaseCatalog openDatabase() {
    var catalog = new ClusterCatalog(cluster.engine(), cluster.takeSnapshot());
    return catalog.open(catalog.findDatabase("postgres").orElseThrow());
  }

  private void toggleEdits(byte[] input, int oid) {
    for (int start = SELECTOR_SIZE; start + EDIT_SIZE <= input.length; start += EDIT_SIZE) {
      int selector = Bytes.getUint16(input, start);
      List<Buffer> candidates = selector % 2 == 0 ? buffersByOid.get(oid) : buffers;
      byte[] page = candidates.get(selector / 2 % candidates.size()).page().bytes();
      page[Bytes.getUint16(input, start + 2) % Page.SIZE] ^= input[start + 4];
    }
  }

  private void indexByOid(Buffer buffer) {
    for (int offset = 0; offset < Page.SIZE; offset += Integer.BYTES) {
      List<Buffer> found = buffersByOid.get(Bytes.getInt32(buffer.page().bytes(), offset));
      if (found != null && !found.contains(buffer)) {
        found.add(buffer);
      }
    }
  }

  @Override
  public void close() {
    buffers.forEach(Buffer::unpin);
    cluster.close();
  }
}
