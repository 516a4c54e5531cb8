package walsim.server.status;

import java.util.ArrayList;
import java.util.List;
import walsim.wal.record.PrepareRecord;

/** A prepared transaction. The xid is unsigned. */
public record PreparedStatus(long xid, String gid) {
  public static List<PreparedStatus> listOf(List<PrepareRecord> transactions) {
    var prepared = new ArrayList<PreparedStatus>();
    for (PrepareRecord prepare : transactions) {
      prepared.add(new PreparedStatus(Integer.toUnsignedLong(prepare.xid()), prepare.gid()));
    }
    return prepared;
  }
}
