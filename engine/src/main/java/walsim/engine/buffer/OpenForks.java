package walsim.engine.buffer;

import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import walsim.engine.runtime.Disk;
import walsim.wal.ForkNumber;
import walsim.wal.PostgresVersion;
import walsim.wal.RelFileLocator;

/** The forks that a pool has opened (smgropen). Guarded by the pool's buffer-mapping LWLock. */
final class OpenForks {
  private final Disk disk;
  private final PostgresVersion version;
  private final Map<RelFileLocator, Map<ForkNumber, RelationFork>> relations =
      new LinkedHashMap<>();

  OpenForks(Disk disk, PostgresVersion version) {
    this.disk = disk;
    this.version = version;
  }

  RelationFork getOrOpenFork(RelFileLocator locator, ForkNumber fork) {
    Map<ForkNumber, RelationFork> forks = relations.get(locator);
    if (forks == null) {
      forks = new EnumMap<>(ForkNumber.class);
      relations.put(locator, forks);
    }
    RelationFork found = forks.get(fork);
    if (found == null) {
      found = new RelationFork(disk, locator, fork, version);
      forks.put(fork, found);
    }
    return found;
  }

  /** Deletes the files of each fork of a relation, and adds its buffers to {@code freeBuffers}. */
  void deleteRelation(RelFileLocator locator, Collection<Buffer> freeBuffers) {
    for (ForkNumber fork : ForkNumber.values()) {
      getOrOpenFork(locator, fork).delete(freeBuffers);
    }
    relations.remove(locator);
  }

  List<RelFileLocator> listRelations() {
    return List.copyOf(relations.keySet());
  }

  List<RelationFork> listChangedForks() {
    var changed = new ArrayList<RelationFork>();
    for (Map<ForkNumber, RelationFork> forks : relations.values()) {
      for (RelationFork fork : forks.values()) {
        if (fork.exists && fork.changed) {
          changed.add(fork);
        }
      }
    }
    return changed;
  }
}
