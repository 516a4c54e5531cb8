package walsim.sim;

import java.util.ArrayList;
import java.util.List;
import walsim.check.WalGeneration;

/** How far each run of each publisher has sent its WAL, or rows as of that WAL, to a subscriber. */
final class ReceivedWal {
  private record Position(WalGeneration writer, long lsn) {}

  /** The highest position of each writer. */
  private final List<Position> positions = new ArrayList<>();

  /** Records that a node with the WAL of {@code generation} has sent what precedes {@code lsn}. */
  void record(WalGeneration generation, long lsn) {
    WalGeneration writer = generation.findWriterAt(lsn - 1);
    positions.removeIf(position -> position.writer == writer && position.lsn <= lsn);
    if (positions.stream().noneMatch(position -> position.writer == writer)) {
      positions.add(new Position(writer, lsn));
    }
  }

  /** Whether some of the received WAL is from the cluster of {@code generation}, but not in it. */
  boolean isAheadOf(WalGeneration generation) {
    return positions.stream()
        .anyMatch(position ->
            position.writer.getRoot() == generation.getRoot()
                && !generation.includes(position.writer, position.lsn));
  }
}
