package walsim.engine.replication;

/**
 * The latest message on a standby's connection, with the parameters of that connection.
 *
 * @param connectionId unique among the connections of one upstream
 * @param slotName the standby's primary_slot_name, or empty
 */
public record StandbyStatus(
    String connectionId, String applicationName, String slotName, StandbyReply reply) {
  public StandbyStatus withReply(StandbyReply latest) {
    return new StandbyStatus(connectionId, applicationName, slotName, latest);
  }
}
