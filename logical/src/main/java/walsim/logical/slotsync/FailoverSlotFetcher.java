package walsim.logical.slotsync;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.logical.protocol.Channel;
import walsim.logical.protocol.LogicalMessage;
import walsim.logical.protocol.PublisherConnector;

/**
 * A standby's connection on which it requests its primary's failover slots. No method blocks. Not
 * thread-safe.
 */
final class FailoverSlotFetcher implements AutoCloseable {
  private final Channel channel;
  private final List<LogicalSlot> received = new ArrayList<>();

  FailoverSlotFetcher(PublisherConnector connector) {
    this.channel = connector.connectToUpstream();
  }

  /** Throws unless {@code settings} protect the copies from vacuum (ValidateSlotSyncParams). */
  static void validateSettings(Settings settings) {
    if (settings.getText(Setting.PRIMARY_SLOT_NAME).isEmpty()) {
      throw createSettingError(Setting.PRIMARY_SLOT_NAME, "set");
    }
    if (!settings.isOn(Setting.HOT_STANDBY_FEEDBACK)) {
      throw createSettingError(Setting.HOT_STANDBY_FEEDBACK, "enabled");
    }
  }

  private static SqlException createSettingError(Setting setting, String state) {
    return new SqlException(
        SqlState.INVALID_PARAMETER_VALUE,
        "replication slot synchronization requires \"" + setting.label() + "\" to be " + state);
  }

  void sendRequest(Settings settings) {
    received.clear();
    channel.send(new LogicalMessage.ListFailoverSlots(settings.getText(Setting.PRIMARY_SLOT_NAME)));
    channel.flush();
  }

  boolean isReadable() {
    return channel.isReadable();
  }

  /** Returns the response to the last request, or null until all of it has arrived. */
  @Nullable List<LogicalSlot> pollResponse() {
    for (LogicalMessage message = channel.poll(); message != null; message = channel.poll()) {
      if (message instanceof LogicalMessage.FailoverSlot remote) {
        received.add(remote.slot());
      } else if (message instanceof LogicalMessage.Failure failure) {
        throw failure.isShutdown()
            ? Channel.createConnectionLostError()
            : new SqlException(failure.state(), failure.text());
      } else {
        return List.copyOf(received);
      }
    }
    return null;
  }

  @Override
  public void close() {
    channel.close();
  }
}
