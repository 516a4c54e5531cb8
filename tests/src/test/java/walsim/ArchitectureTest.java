package walsim;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.ArchitectureRule.CHECKS_AND_SEARCH_DO_NOT_USE_VARIANTS;
import static walsim.ArchitectureRule.DECODING_DOES_NOT_USE_THE_PRIMARY;
import static walsim.ArchitectureRule.ENGINE_CODE_DOES_NOT_CHOOSE_A_RUNTIME;
import static walsim.ArchitectureRule.MODULES_USE_ONLY_THEIR_DEPENDENCIES;
import static walsim.ArchitectureRule.NO_JDK_LOCKS;
import static walsim.ArchitectureRule.NO_PACKAGE_CYCLES;
import static walsim.ArchitectureRule.NO_SLEEPS;
import static walsim.ArchitectureRule.NO_SYSTEM_CLOCKS;
import static walsim.ArchitectureRule.NO_THREADS;
import static walsim.ArchitectureRule.NO_UNSEEDED_RANDOMNESS;
import static walsim.ArchitectureRule.ONLY_REPLAY_PARSES_ARGUMENTS;
import static walsim.ArchitectureRule.ONLY_REPLAY_PRINTS;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ArchitectureTest {
  /** A class body that breaks one rule in the given package. */
  private record ViolatingClass(ArchitectureRule rule, String packageName, String body) {
    String className() {
      return "Injected" + VIOLATING_CLASSES.indexOf(this) + "Violation";
    }
  }

  private static final List<ViolatingClass> VIOLATING_CLASSES =
      List.of(
          new ViolatingClass(
              NO_PACKAGE_CYCLES, "engine.page", "walsim.engine.scan.Injected1Violation other;"),
          new ViolatingClass(
              NO_PACKAGE_CYCLES, "engine.scan", "walsim.engine.page.Injected0Violation other;"),
          new ViolatingClass(
              MODULES_USE_ONLY_THEIR_DEPENDENCIES, "wal", "walsim.engine.Engine engine;"),
          new ViolatingClass(
              MODULES_USE_ONLY_THEIR_DEPENDENCIES,
              "engine.lock",
              "walsim.primary.Primary primary;"),
          new ViolatingClass(
              MODULES_USE_ONLY_THEIR_DEPENDENCIES, "primary", "walsim.server.Server server;"),
          new ViolatingClass(
              MODULES_USE_ONLY_THEIR_DEPENDENCIES,
              "standby",
              "walsim.check.Violations violations;"),
          new ViolatingClass(
              MODULES_USE_ONLY_THEIR_DEPENDENCIES,
              "primary.heap",
              "walsim.standby.Recovery recovery;"),
          new ViolatingClass(
              MODULES_USE_ONLY_THEIR_DEPENDENCIES, "standby", "walsim.primary.Primary primary;"),
          new ViolatingClass(
              ONLY_REPLAY_PARSES_ARGUMENTS, "primary", "org.apache.commons.cli.Options options;"),
          new ViolatingClass(ONLY_REPLAY_PRINTS, "wal.queue", "{ System.out.println(); }"),
          new ViolatingClass(ONLY_REPLAY_PRINTS, "standby", "{ new Error().printStackTrace(); }"),
          new ViolatingClass(
              ENGINE_CODE_DOES_NOT_CHOOSE_A_RUNTIME,
              "engine",
              "walsim.engine.runtime.live.LiveRuntime runtime;"),
          new ViolatingClass(
              NO_SLEEPS, "engine.runtime", "void pause() throws Exception { Thread.sleep(1); }"),
          new ViolatingClass(
              NO_SLEEPS, "check", "void pause() throws Exception { TimeUnit.SECONDS.sleep(1); }"),
          new ViolatingClass(
              MODULES_USE_ONLY_THEIR_DEPENDENCIES, "server", "walsim.check.Violations violations;"),
          new ViolatingClass(
              MODULES_USE_ONLY_THEIR_DEPENDENCIES, "sql", "walsim.standby.Recovery recovery;"),
          new ViolatingClass(
              MODULES_USE_ONLY_THEIR_DEPENDENCIES, "analysis", "walsim.report.Headline headline;"),
          new ViolatingClass(
              MODULES_USE_ONLY_THEIR_DEPENDENCIES, "postgres", "walsim.sim.Simulation simulation;"),
          new ViolatingClass(
              DECODING_DOES_NOT_USE_THE_PRIMARY,
              "logical.decode",
              "walsim.primary.Primary primary;"),
          new ViolatingClass(
              CHECKS_AND_SEARCH_DO_NOT_USE_VARIANTS,
              "check",
              "walsim.engine.settings.Variant variant;"),
          new ViolatingClass(
              CHECKS_AND_SEARCH_DO_NOT_USE_VARIANTS,
              "generate",
              "walsim.engine.settings.Variant variant;"),
          new ViolatingClass(
              CHECKS_AND_SEARCH_DO_NOT_USE_VARIANTS,
              "sim.runtime",
              "walsim.engine.settings.Variant variant;"),
          new ViolatingClass(NO_THREADS, "standby", "Object thread = new Thread();"),
          new ViolatingClass(
              NO_THREADS, "analysis", "Object task = CompletableFuture.runAsync(() -> {});"),
          new ViolatingClass(
              NO_SYSTEM_CLOCKS, "primary", "long time = System.currentTimeMillis();"),
          new ViolatingClass(NO_SYSTEM_CLOCKS, "server", "Object time = java.time.Instant.now();"),
          new ViolatingClass(
              NO_SYSTEM_CLOCKS, "wal", "java.util.function.LongSupplier clock = System::nanoTime;"),
          new ViolatingClass(
              NO_UNSEEDED_RANDOMNESS, "check.workload", "Object random = new Random();"),
          new ViolatingClass(
              NO_UNSEEDED_RANDOMNESS, "check", "Object random = ThreadLocalRandom.current();"),
          new ViolatingClass(NO_UNSEEDED_RANDOMNESS, "server", "Object id = UUID.randomUUID();"),
          new ViolatingClass(
              NO_UNSEEDED_RANDOMNESS, "engine", "{ Collections.shuffle(List.of()); }"),
          new ViolatingClass(
              NO_JDK_LOCKS,
              "engine.buffer",
              "Object lock = new java.util.concurrent.locks.ReentrantLock();"),
          new ViolatingClass(NO_JDK_LOCKS, "server", "CountDownLatch latch;"),
          new ViolatingClass(NO_JDK_LOCKS, "standby", "synchronized void guarded() {}"),
          new ViolatingClass(NO_JDK_LOCKS, "primary", "{ synchronized (this) { toString(); } }"));

  private static JavaClasses mainClasses;
  private static JavaClasses injectedClasses;

  /**
   * Compiles each violating class in its package, and again in {@code cli}, where no rule applies.
   */
  @BeforeAll
  static void importClasses(@TempDir Path directory) throws IOException {
    mainClasses =
        new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("walsim");

    var arguments =
        new ArrayList<>(
            List.of(
                "-proc:none",
                "-d",
                directory.toString(),
                "-cp",
                System.getProperty("java.class.path")));
    for (ViolatingClass violatingClass : VIOLATING_CLASSES) {
      for (String packageName : List.of(violatingClass.packageName, "cli")) {
        String source =
            "package walsim.%s; import java.util.*; import java.util.concurrent.*; public class %s { %s }"
                .formatted(packageName, violatingClass.className(), violatingClass.body);
        arguments.add(
            Files.writeString(
                    Files.createDirectories(directory.resolve(packageName))
                        .resolve(violatingClass.className() + ".java"),
                    source)
                .toString());
      }
    }
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, arguments.toArray(String[]::new)))
        .isZero();
    injectedClasses = new ClassFileImporter().importPath(directory);
  }

  @Test
  void importedClassesIncludeTheLowestAndHighestModules() {
    assertThat(mainClasses)
        .extracting(JavaClass::getPackageName)
        .contains("walsim.wal", "walsim.engine", "walsim.primary", "walsim.standby", "walsim.cli");
  }

  @ParameterizedTest
  @EnumSource
  void mainCodeSatisfiesTheRule(ArchitectureRule rule) {
    assertThat(rule.findViolations(mainClasses)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void ruleReportsItsInjectedViolationsAndNoOthers(ArchitectureRule rule) {
    Set<String> caught =
        Pattern.compile("walsim[\\w.]*Injected\\d+Violation")
            .matcher(String.join("\n", rule.findViolations(injectedClasses)))
            .results()
            .map(match -> match.group())
            .collect(Collectors.toSet());

    assertThat(caught)
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(
            VIOLATING_CLASSES.stream()
                .filter(violatingClass -> violatingClass.rule == rule)
                .map(violatingClass ->
                    "walsim." + violatingClass.packageName + "." + violatingClass.className())
                .toList());
  }
}
