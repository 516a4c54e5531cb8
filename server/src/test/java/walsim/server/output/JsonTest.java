package walsim.server.output;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.wal.InputException;

class JsonTest {
  public enum Role {
    PRIMARY,
    STANDBY;

    @JsonValue
    public String getLabel() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public record Slot(String name, LsnValue restartLsn) {}

  public record Status(
      Role role,
      LsnValue endLsn,
      @JsonInclude(NON_NULL) Long lagBytes,
      String lastError,
      List<Slot> slots,
      Map<String, Long> records) {}

  record Result(boolean ok, @JsonUnwrapped Slot slot, @JsonIgnore String internal) {}

  private static final Status STATUS =
      new Status(
          Role.STANDBY,
          new LsnValue(0x1_0000_0028L),
          null,
          null,
          List.of(new Slot("s", new LsnValue(16))),
          Map.of("Heap/INSERT", 3L));

  @TempDir Path directory;

  private static String formatCompact(Object value) {
    return Json.format(value).replaceAll("\\s", "").replace('"', '\'');
  }

  @Test
  void componentsAreWrittenInOrderAndOnlyAnnotatedNullsAreOmitted() {
    assertThat(formatCompact(STATUS))
        .isEqualTo(
            "{'role':'standby','endLsn':'1/28','lastError':null,"
                + "'slots':[{'name':'s','restartLsn':'0/10'}],'records':{'Heap/INSERT':3}}");
  }

  @Test
  void unwrappedComponentsJoinTheirParentAndIgnoredOnesAreLeftOut() {
    assertThat(formatCompact(new Result(true, new Slot("s", null), "hidden")))
        .isEqualTo("{'ok':true,'name':'s','restartLsn':null}");
  }

  @Test
  void writtenRecordIsReadBack() throws IOException {
    Path file = Files.writeString(directory.resolve("status.json"), Json.format(STATUS));

    assertThat(Json.read(file, Status.class, "a status")).isEqualTo(STATUS);
  }

  @Test
  void invalidValueNamesTheFile() throws IOException {
    Path file = Files.writeString(directory.resolve("status.json"), "{\"role\":\"witness\"}");

    assertThatThrownBy(() -> Json.read(file, Status.class, "a status"))
        .isInstanceOf(InputException.class)
        .hasMessage(file + " does not contain a status");
  }
}
