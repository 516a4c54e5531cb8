package walsim.primary;

import walsim.primary.heap.Pruner;
import walsim.primary.log.CheckpointDelay;

/** The commands on a primary's relations. They have no state, so all sessions share them. */
record RelationCommands(
    TableCommands tables,
    IndexCommands indexes,
    SequenceCommands sequences,
    VacuumCommands vacuum) {
  static RelationCommands create(
      RelationStorage storage, CheckpointDelay checkpointDelay, Pruner pruner) {
    var sequences = new SequenceCommands(storage);
    return new RelationCommands(
        new TableCommands(storage, sequences),
        new IndexCommands(storage),
        sequences,
        new VacuumCommands(storage, checkpointDelay, pruner));
  }
}
