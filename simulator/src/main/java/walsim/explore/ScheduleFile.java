package walsim.explore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.jr.ob.JSON;
import walsim.server.output.Json;
import walsim.wal.Bytes;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/**
 * A saved schedule, with the inputs that are needed to replay it.
 *
 * @param scenario the name of a built-in scenario, or the path of a scenario file
 * @param settings the {@code name=value} pairs of the command line, including variants
 */
public record ScheduleFile(String scenario, long seed, List<String> settings, Schedule schedule) {
  private static final String FORMAT = "walsim schedule";
  private static final int VERSION = 1;
  private static final long MAX_BYTES = 16 << 20;

  /** The keys that every version of the format has. */
  record Header(@Nullable String format, @Nullable String version) {}

  /**
   * The JSON document. A component is null if its key is absent. {@code seed} is untyped because
   * Jackson jr would read any string as the number 0.
   */
  record Document(
      String format,
      int version,
      @Nullable String scenario,
      @Nullable Object seed,
      @Nullable List<String> settings,
      @Nullable List<TurnDocument> turns) {}

  /** The JSON form of a {@link Schedule.TimeSlice}. */
  record TurnDocument(
      @Nullable String actor,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Boolean timer,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String before,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer nth) {
    static TurnDocument of(Schedule.TimeSlice slice) {
      boolean isPreempted = !slice.preemptedBefore().isEmpty();
      return new TurnDocument(
          slice.threadName(),
          slice.startsWithTimer() ? true : null,
          isPreempted ? slice.preemptedBefore() : null,
          isPreempted ? slice.occurrence() : null);
    }
  }

  public static ScheduleFile read(Path file) {
    if (FileIo.call(() -> Files.size(file)) > MAX_BYTES) {
      throw new InputException(file + " exceeds the 16 MB limit for a schedule");
    }
    byte[] json = FileIo.call(() -> Files.readAllBytes(file));
    Header header = parseJson(file, json, Header.class);
    if (!FORMAT.equals(header.format)) {
      throw new InputException(
          file + " is not a walsim schedule: its \"format\" is not \"" + FORMAT + "\"");
    }
    if (!Integer.toString(VERSION).equals(header.version)) {
      throw new InputException(
          file
              + " has format version "
              + header.version
              + ", and this walsim reads version "
              + VERSION);
    }
    Document document = parseJson(file, json, Document.class);
    if (document.scenario == null
        || !(document.seed instanceof Number seed)
        || document.settings == null
        || document.settings.stream().anyMatch(Objects::isNull)
        || document.turns == null) {
      throw new InputException(
          file
              + " needs a \"scenario\", a number as \"seed\", a list of \"settings\" and a list of \"turns\"");
    }
    var slices = new ArrayList<Schedule.TimeSlice>();
    for (TurnDocument timeSlice : document.turns) {
      slices.add(toTimeSlice(timeSlice, file + ", turn " + (slices.size() + 1)));
    }
    return new ScheduleFile(
        document.scenario, seed.longValue(), List.copyOf(document.settings), new Schedule(slices));
  }

  private static Schedule.TimeSlice toTimeSlice(@Nullable TurnDocument timeSlice, String location) {
    if (timeSlice == null
        || timeSlice.actor == null
        || (timeSlice.before != null) != (timeSlice.nth != null && timeSlice.nth > 0)) {
      throw new InputException(
          location + ": expected an \"actor\", and \"before\" together with \"nth\" or neither");
    }
    return new Schedule.TimeSlice(
        timeSlice.actor,
        requireNonNullElse(timeSlice.timer, false),
        requireNonNullElse(timeSlice.before, ""),
        requireNonNullElse(timeSlice.nth, 0));
  }

  private static <T> T parseJson(Path file, byte[] json, Class<T> type) {
    try {
      T value = JSON.std.beanFrom(type, json);
      if (value == null) {
        throw new InputException(file + " is not a walsim schedule: expected a JSON object");
      }
      return value;
    } catch (JacksonException e) {
      String line = e.getLocation() == null ? "" : ", line " + e.getLocation().getLineNr() + ",";
      String cause =
          e instanceof StreamReadException
              ? e.getOriginalMessage()
              : "a value is missing or has the wrong type";
      throw new InputException(file + line + " is not a walsim schedule: " + cause, e);
    }
  }

  /**
   * Writes the schedule into {@code directory}. The file name contains a checksum of the contents,
   * so a different schedule is not overwritten.
   */
  public Path saveToDirectory(Path directory) {
    var document =
        new Document(
            FORMAT,
            VERSION,
            scenario,
            seed,
            settings,
            schedule.timeSlices().stream().map(TurnDocument::of).toList());
    String baseName =
        scenario.replaceFirst("^(.*/)?([^/]*)\\.ya?ml$", "$2").replaceAll("[^\\w-]", "-");
    return writeChecksumNamedFile(
        directory, baseName, ".schedule.json", Json.format(document) + "\n");
  }

  /** Writes {@code text} to a file whose name ends in its checksum and {@code suffix}. */
  public static Path writeChecksumNamedFile(
      Path directory, String baseName, String suffix, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    Path file =
        directory
            .resolve(
                baseName
                    + "-"
                    + HexFormat.of().toHexDigits(Bytes.computeCrc(bytes, 0, bytes.length))
                    + suffix)
            .normalize();
    FileIo.run(() -> {
      Files.createDirectories(directory);
      Files.write(file, bytes);
    });
    return file;
  }
}
