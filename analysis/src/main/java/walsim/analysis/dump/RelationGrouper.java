package walsim.analysis.dump;

import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.analysis.names.NameHistory;
import walsim.analysis.names.RelationName;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;

/** Groups records by the relation of their blocks: by its name if it is known, or by its file. */
final class RelationGrouper implements RecordGrouper {
  private record Key(String name, RecordGroup.@Nullable RelationDetails details) {}

  private final NameHistory names;
  private final int limit;
  private final Map<Key, WalVolume> volumes = new LinkedHashMap<>();

  /** Indexes of {@link #volumes}, which spare each record the hashing of names. */
  private final Map<RelFileLocator, WalVolume> volumesByFile = new LinkedHashMap<>();

  private final IdentityHashMap<RelationName, WalVolume> volumesByName = new IdentityHashMap<>();
  private final WalVolume remainder = new WalVolume();

  RelationGrouper(NameHistory names, int limit) {
    this.names = names;
    this.limit = limit;
  }

  @Override
  public void observeRecord(WalRecord record, boolean isSelected) {
    if (isSelected) {
      findVolume(record).addRecord(record);
    }
  }

  private WalVolume findVolume(WalRecord record) {
    RelFileLocator file = record.findLocator();
    if (file == null) {
      return remainder;
    }
    RelationName name = names.findFileName(file, record.lsn());
    return name == null
        ? volumesByFile.computeIfAbsent(file, this::getFileVolume)
        : volumesByName.computeIfAbsent(name, this::getNameVolume);
  }

  private WalVolume getFileVolume(RelFileLocator file) {
    return volumes.computeIfAbsent(new Key(file.toString(), null), _ -> new WalVolume());
  }

  private WalVolume getNameVolume(RelationName name) {
    var details = new RecordGroup.RelationDetails(name.kind().label(), name.getOwner().toString());
    return volumes.computeIfAbsent(new Key(name.toString(), details), _ -> new WalVolume());
  }

  @Override
  public DumpStatistics.Groups finishGroups() {
    var largest = new LargestGroups<Key>(Grouping.RELATION, limit);
    volumes.forEach((key, volume) -> largest.addGroup(volume, () -> key));
    return largest.createResult(Key::name, Key::details, remainder.toGroup("(no relation)", null));
  }
}
