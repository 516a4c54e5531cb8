package walsim.engine.xact;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.engine.page.HeapTuple;
import walsim.engine.scan.Visibility;
import walsim.wal.ByteWriter;
import walsim.wal.Xids;
import walsim.wal.record.MultiXactRecords.Create;
import walsim.wal.record.MultiXactRecords.Member;

class VisibilityTest {
  private static HeapTuple createTuple(int xmin, int xmax) {
    return new HeapTuple(
        new ByteWriter().writeInt32(xmin).writeInt32(xmax).writeZeros(16).toArray(), 0);
  }

  @Provide
  Arbitrary<Long> firstXids() {
    return Arbitraries.of(1000L, (1L << 31) - 100, (1L << 32) - 100);
  }

  /** The model is the set of xids that had committed when a snapshot was taken. */
  @Property(seed = "1", tries = 60)
  void snapshotAlwaysSeesExactlyTheEarlierCommits(
      @ForAll("firstXids") long firstXid, @ForAll long seed) {
    var random = new Random(seed);
    var xacts = new TransactionStateFixture(firstXid);
    List<Proc> sessions = Stream.generate(xacts::addProc).limit(4).toList();
    var running = new HashMap<Proc, List<Integer>>();
    var assigned = new ArrayList<Integer>();
    var committed = new HashSet<Integer>();
    var taken = new ArrayList<Map.Entry<Snapshot, Set<Integer>>>();
    for (int step = 0; step < 60; step++) {
      Proc proc = sessions.get(random.nextInt(sessions.size()));
      List<Integer> own = running.computeIfAbsent(proc, _ -> new ArrayList<>());
      int choice = random.nextInt(8);
      if (own.isEmpty() || choice < 3) {
        List<Integer> xids = xacts.assignXids(proc, choice == 0 ? 70 : 1);
        own.addAll(xids);
        assigned.addAll(xids);
      } else if (choice < 5 && own.size() > 1) {
        List<Integer> undone = own.subList(1 + random.nextInt(own.size() - 1), own.size());
        xacts.rollBackSubtransactions(proc, undone);
        undone.clear();
      } else {
        xacts.finishTransaction(proc, choice < 7, own);
        committed.addAll(choice < 7 ? own : List.of());
        own.clear();
      }
      taken.add(Map.entry(xacts.takeSnapshot(), Set.copyOf(committed)));
      assertThat(
              assigned.stream()
                  .filter(xid -> xacts.procs.isRunning(xid, xacts.commitLog))
                  .collect(Collectors.toSet()))
          .isEqualTo(running.values().stream().flatMap(List::stream).collect(Collectors.toSet()));
    }

    for (Map.Entry<Snapshot, Set<Integer>> then : taken) {
      var visibility =
          new Visibility(
              then.getKey(), _ -> false, xacts.commitLog, xacts.subtransactions, xacts.multiXacts);
      assertThat(
              assigned.stream()
                  .filter(xid -> visibility.test(createTuple(xid, Xids.NONE)))
                  .collect(Collectors.toSet()))
          .isEqualTo(then.getValue());
    }
    Statistics.collect(taken.stream().anyMatch(then -> then.getKey().overflowed()));
    Statistics.coverage(seen -> seen.check(true).percentage(percent -> percent > 50));
  }

  /**
   * The commit log has only xid 1000, as if it were truncated before that; 1003 is running.
   * Multixact 7 has the updater 1000, and 8 the updater 1003.
   */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "frozen with an xmin that has wrapped around, 5000, 0, 0x0300, true",
    "hinted as committed before the truncation, 900, 0, 0x0100, true",
    "hinted as committed after the snapshot, 1003, 0, 0x0100, false",
    "hinted as aborted, 1000, 0, 0x0200, false",
    "delete hinted as committed before the truncation, 2, 900, 0x0400, false",
    "delete hinted as committed after the snapshot, 2, 1003, 0x0400, true",
    "delete hinted as aborted, 2, 1000, 0x0800, true",
    "only locked, 2, 1000, 0x00C0, true",
    "only locked before pg_upgrade from 9.2, 2, 1000, 0x0040, true",
    "only locked by a multixact that is not stored, 2, 9, 0x1090, true",
    "updated by a committed member, 2, 7, 0x1040, false",
    "updated by a running member, 2, 8, 0x1040, true"
  })
  void headerFlagsDecideAsInPostgres(
      String description, int xmin, int xmax, int infomask, boolean visible) {
    var xacts = new TransactionStateFixture(1005);
    xacts.commitLog.recordOutcome(TransactionStateFixture.createEndRecord(true, List.of(1000)));
    xacts.multiXacts.add(new Create(7, 1, List.of(new Member(1003, 0), new Member(1000, 4))));
    xacts.multiXacts.add(new Create(8, 3, List.of(new Member(1000, 0), new Member(1003, 4))));
    var visibility =
        new Visibility(
            Snapshot.of(1003, 1005, 1003),
            _ -> false,
            xacts.commitLog,
            xacts.subtransactions,
            xacts.multiXacts);
    byte[] header =
        new ByteWriter()
            .writeInt32(xmin)
            .writeInt32(xmax)
            .writeZeros(12)
            .writeUint16(infomask)
            .writeZeros(2)
            .toArray();

    assertThat(visibility.test(new HeapTuple(header, 0))).as(description).isEqualTo(visible);
  }

  @ParameterizedTest
  @CsvSource({
    "frozen, none, true",
    "committed, none, true",
    "committed, committed, false",
    "committed, aborted, true",
    "committed, crashed, true",
    "committed, committed later, true",
    "committed, own, false",
    "own, none, true",
    "own, own, false",
    "aborted, none, false",
    "crashed, none, false",
    "committed later, none, false",
    "none, none, false"
  })
  void tupleIsVisibleIfItsInsertIsAndItsDeleteIsNot(
      String inserter, String deleter, boolean visible) {
    Map<String, Integer> xids =
        Map.of(
            "none",
            0,
            "frozen",
            2,
            "committed",
            1000,
            "aborted",
            1001,
            "crashed",
            1002,
            "committed later",
            1003,
            "own",
            1004);
    var xacts = new TransactionStateFixture(1005);
    xacts.commitLog.recordOutcome(
        TransactionStateFixture.createEndRecord(true, List.of(1000, 1003)));
    xacts.commitLog.recordOutcome(TransactionStateFixture.createEndRecord(false, List.of(1001)));
    var visibility =
        new Visibility(
            Snapshot.of(1003, 1005, 1003, 1004),
            xid -> xid == 1004,
            xacts.commitLog,
            xacts.subtransactions,
            xacts.multiXacts);

    assertThat(visibility.test(createTuple(xids.get(inserter), xids.get(deleter))))
        .isEqualTo(visible);
  }
}
