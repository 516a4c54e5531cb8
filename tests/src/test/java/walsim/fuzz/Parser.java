package walsim.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import walsim.analysis.cancellation.StandbyLog;
import walsim.analysis.forecast.QueryFile;
import walsim.analysis.forecast.RelationNames;
import walsim.analysis.replay.WalOpener;
import walsim.explore.ScheduleFile;
import walsim.postgres.BackupMetadata;
import walsim.postgres.RecordedWalFixture;
import walsim.postgres.WalCommand;
import walsim.scenario.file.ScenarioFile;
import walsim.server.wire.WireFuzzTarget;
import walsim.support.FuzzFiles;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.PglzImage;
import walsim.wal.ReadableWal;
import walsim.wal.WalLayout;
import walsim.wal.segment.SegmentFiles;

/** The fuzz targets: each of walsim's parsers, with valid seed inputs. */
enum Parser {
  RECORDS {
    @Override
    Target createTarget(Path scratch) {
      return new Target(
          RecordInputs.createSeeds(), input -> runCommands(RecordInputs.openWal(input)));
    }
  },
  SEGMENTS {
    @Override
    Target createTarget(Path scratch) {
      Map.Entry<String, byte[]> first = new RecordedWalFixture(15).readFiles().firstEntry();
      return createFileTarget(
          scratch.resolve(first.getKey() + ".partial"),
          List.of(Arrays.copyOf(first.getValue(), 3 * WalLayout.PAGE_SIZE)),
          file -> WalCommand.DUMP.run(WalOpener.open(List.of(file), SegmentFiles.LATEST_TIMELINE)));
    }
  },
  PGLZ {
    @Override
    Target createTarget(Path scratch) {
      return new Target(
          List.of(new byte[] {0b1000, 'w', 'a', 'l', 0x0F, 3, (byte) 200}), PglzImage::expand);
    }
  },
  QUEUE {
    @Override
    Target createTarget(Path scratch) {
      var queue = new QueueInputs(scratch);
      return new Target(
          List.of(queue.seed()),
          input -> {
            try (ReadableWal wal = queue.openWal(input)) {
              runCommands(wal);
            }
          });
    }
  },
  SCENARIOS {
    @Override
    Target createTarget(Path scratch) {
      return createFileTarget(
          scratch.resolve("fuzz.yaml"),
          readFilesUnder("../scenario/src/main/resources", ".yaml"),
          ScenarioFile::read);
    }
  },
  SQL {
    @Override
    Target createTarget(Path scratch) {
      List<byte[]> statements =
          SCENARIOS.createTarget(scratch).seeds().stream()
              .flatMap(file -> STATEMENT.matcher(new String(file, UTF_8)).results())
              .map(match -> match.group(1))
              .distinct()
              .map(sql -> sql.getBytes(UTF_8))
              .toList();
      return new Target(
          statements,
          input ->
              ScenarioFile.parse(
                  "fuzz",
                  "sessions: {s: primary}\nsteps:\n- s: '"
                      + new String(input, UTF_8).replace("'", "''")
                      + "'"));
    }
  },
  SCHEDULES {
    @Override
    Target createTarget(Path scratch) {
      return createFileTarget(
          scratch.resolve("fuzz.json"),
          readFilesUnder("src/test/resources", ".schedule.json"),
          ScheduleFile::read);
    }
  },
  WIRE {
    @Override
    Target createTarget(Path scratch) {
      var server = new WireFuzzTarget(scratch);
      return new Target(WireFuzzTarget.createSeeds(), server::sendInput, server::close);
    }
  },
  CATALOG {
    @Override
    Target createTarget(Path scratch) {
      var catalog = new CatalogInputs(scratch);
      return new Target(CatalogInputs.createSeeds(), catalog::readDefinition, catalog::close);
    }
  },
  TUPLES {
    @Override
    Target createTarget(Path scratch) {
      return new Target(TupleInputs.createSeeds(false), TupleInputs::readTuple);
    }
  },
  LITERALS {
    @Override
    Target createTarget(Path scratch) {
      return new Target(TupleInputs.createSeeds(true), TupleInputs::readLiteral);
    }
  },
  /** The first byte selects a metadata file, and the rest replaces it. Needs the backup tools. */
  BACKUPS {
    @Override
    Target createTarget(Path scratch) {
      List<BackupMetadata> files = BackupMetadata.copyAll(scratch.toAbsolutePath());
      return new Target(
          IntStream.range(0, files.size())
              .mapToObj(index -> ((char) index + files.get(index).readText()).getBytes(ISO_8859_1))
              .toList(),
          input -> {
            if (input.length > 0) {
              files
                  .get(Byte.toUnsignedInt(input[0]) % files.size())
                  .findInputErrorWith(new String(input, 1, input.length - 1, ISO_8859_1));
            }
          });
    }
  },
  LOGS {
    @Override
    Target createTarget(Path scratch) {
      return createFileTarget(
          scratch.resolve("fuzz.log"),
          readFilesUnder("src/test/resources/walsim/fuzz", ".log"),
          file -> StandbyLog.read(List.of(file), ZoneOffset.UTC, (_, _) -> {}));
    }
  },
  QUERIES {
    @Override
    Target createTarget(Path scratch) {
      String csv =
          "name,database,duration,start,every,tables\na,5,1s,,,16384;16390\n\"b,c\",5,2min,2026-01-01T00:00Z,1h,\n";
      return createFileTarget(
          scratch.resolve("fuzz.csv"),
          List.of(csv.getBytes(UTF_8)),
          file -> new QueryFile(file, null).resolveNames(new RelationNames(List.of())));
    }
  };

  private static final Pattern STATEMENT = Pattern.compile("(?m)- \\w+: (\\w+ [^#\\n]*)");

  /** An initialized parser and its valid seed inputs. */
  record Target(List<byte[]> seeds, Consumer<byte[]> parser, Runnable cleanup)
      implements AutoCloseable {
    Target(List<byte[]> seeds, Consumer<byte[]> parser) {
      this(seeds, parser, () -> {});
    }

    @Override
    public void close() {
      cleanup.run();
    }

    /**
     * Returns whether the parser threw {@link InputException}. Any other exception propagates as a
     * bug.
     */
    boolean rejectsInput(byte[] input) {
      try {
        parser.accept(input);
        return false;
      } catch (InputException _) {
        return true;
      }
    }
  }

  /** Creates the target. {@code scratch} must be an empty directory. */
  abstract Target createTarget(Path scratch);

  private static void runCommands(ReadableWal wal) {
    Stream.of(WalCommand.DUMP, WalCommand.REPLAY, WalCommand.CONFLICTS)
        .forEach(command -> command.run(wal));
  }

  private static Target createFileTarget(Path file, List<byte[]> seeds, Consumer<Path> reader) {
    return new Target(seeds, input -> reader.accept(FuzzFiles.replaceFile(file, input)));
  }

  private static List<byte[]> readFilesUnder(String directory, String suffix) {
    try (Stream<Path> files = Files.walk(Path.of(directory))) {
      return files
          .filter(file -> file.toString().endsWith(suffix))
          .sorted()
          .map(file -> FileIo.call(() -> Files.readAllBytes(file)))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
