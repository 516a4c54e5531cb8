package walsim.logical.decode;

import walsim.engine.replication.OutputPlugin;

/** The options of a new logical slot. */
public record SlotOptions(OutputPlugin plugin, boolean twoPhase, boolean failover) {
  public static SlotOptions ofPgoutput(boolean twoPhase, boolean failover) {
    return new SlotOptions(OutputPlugin.PGOUTPUT, twoPhase, failover);
  }
}
