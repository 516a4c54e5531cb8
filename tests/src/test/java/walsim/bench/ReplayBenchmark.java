package walsim.bench;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.function.DoubleSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import walsim.postgres.PostgresProcess;
import walsim.postgres.PostgresRecording;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;

/**
 * The whole {@code walsim replay} process, beside the time that PostgreSQL logs for redo alone. The
 * mode applies only to walsim: PostgreSQL always reads uncompressed WAL, and writes no page.
 */
record ReplayBenchmark(WalWorkload input, int version, Mode mode) implements Benchmark {
  private static final Pattern ELAPSED = Pattern.compile("redo done at .* elapsed: ([\\d.]+) s");

  enum Mode {
    DEFAULT(""),
    LZ4("-lz4"),
    ZSTD("-zstd"),
    GZIP("-gz"),
    WRITE_PAGES("-write-pages"),
    READERS("-readers"),
    SMALL_HEAP("-small-heap");

    private final String labelSuffix;

    Mode(String labelSuffix) {
      this.labelSuffix = labelSuffix;
    }
  }

  ReplayBenchmark(WalWorkload input, int version) {
    this(input, version, Mode.DEFAULT);
  }

  @Override
  public String label() {
    return "replay-" + input.label() + "-" + version + mode.labelSuffix;
  }

  @Override
  public BenchmarkPair prepare(BenchmarkFixtures inputs) {
    PostgresRecording real = version == 15 ? inputs.getWal(input) : inputs.getNewerWal(input);
    return new BenchmarkPair(
        BenchmarkFixtures.formatRecordCount(real),
        createWalsimTimer(real, inputs.getSandbox().directory().resolve(label())),
        "PostgreSQL redo",
        () -> timePostgresRedo(real));
  }

  private DoubleSupplier createWalsimTimer(PostgresRecording real, Path scratch) {
    Path wal =
        switch (mode) {
          case LZ4, ZSTD, GZIP -> compressSegments(real, scratch);
          case DEFAULT, WRITE_PAGES, READERS, SMALL_HEAP -> real.wal().directory();
        };
    Path pages = scratch.resolveSibling(label() + "-output");
    ProcessBuilder command =
        WalsimLauncher.buildCommand("replay", wal, "--base", real.base().dataDirectory());
    command.command(new ArrayList<>(command.command()));
    switch (mode) {
      case WRITE_PAGES -> command.command().add("--write-pages=" + pages);
      case READERS -> command.command().add("--readers=1");
      case SMALL_HEAP -> command.environment().put("JAVA_OPTS", "-Xmx128m");
      case DEFAULT, LZ4, ZSTD, GZIP -> {}
    }
    DoubleSupplier timer = ProcessTimer.of(command);
    return () -> {
      double seconds = timer.getAsDouble();
      FileIo.deleteTree(pages);
      return seconds;
    };
  }

  /** walsim detects the format from a file's contents, so the files keep their names. */
  private Path compressSegments(PostgresRecording real, Path archive) {
    FileIo.run(() -> {
      Files.createDirectories(archive);
      for (Path segment : real.wal().listFiles()) {
        try (OutputStream file = Files.newOutputStream(archive.resolve(segment.getFileName()));
            OutputStream compressor =
                mode == Mode.LZ4
                    ? new LZ4FrameOutputStream(file)
                    : new CompressorStreamFactory()
                        .createCompressorOutputStream(mode.labelSuffix.substring(1), file)) {
          Files.copy(segment, compressor);
        }
      }
    });
    return archive;
  }

  /** Crash recovery with every page in memory, which is PostgreSQL's fastest redo. */
  static double timePostgresRedo(PostgresRecording real) {
    PostgresProcess server = real.wal().install(real.base().copy("redo"));
    server.setParameter("recovery_prefetch", "off").start().crash();
    Matcher elapsed = ELAPSED.matcher(server.readLog());
    if (!elapsed.find()) {
      throw new IllegalStateException("PostgreSQL logged no redo time:\n" + server.readLog());
    }
    FileIo.deleteTree(server.dataDirectory());
    return Double.parseDouble(elapsed.group(1));
  }
}
