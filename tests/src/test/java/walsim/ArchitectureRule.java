package walsim;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ArchRule;
import com.tngtech.archunit.lang.conditions.ArchConditions;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import com.tngtech.archunit.thirdparty.org.objectweb.asm.ClassReader;
import com.tngtech.archunit.thirdparty.org.objectweb.asm.ClassVisitor;
import com.tngtech.archunit.thirdparty.org.objectweb.asm.MethodVisitor;
import com.tngtech.archunit.thirdparty.org.objectweb.asm.Opcodes;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import walsim.engine.settings.Variant;
import walsim.wal.FileIo;

/** The restrictions on main code. */
enum ArchitectureRule {
  MODULES_USE_ONLY_THEIR_DEPENDENCIES {
    @Override
    List<ArchRule> createRules() {
      return Stream.of(ProjectModule.values())
          .<ArchRule>map(module ->
              noClasses()
                  .that(resideIn(Set.of(module)))
                  .should()
                  .dependOnClassesThat(
                      resideInAPackage("walsim..")
                          .and(not(resideIn(module.collectVisibleModules()))))
                  .allowEmptyShould(true))
          .toList();
    }
  },
  DECODING_DOES_NOT_USE_THE_PRIMARY {
    @Override
    List<ArchRule> createRules() {
      return List.of(
          noClasses()
              .that()
              .resideInAPackage("walsim.logical.decode..")
              .should()
              .dependOnClassesThat(resideIn(Set.of(ProjectModule.PRIMARY))));
    }
  },
  /** A search finds a bug only if no check, generator or scheduler knows of its variant. */
  CHECKS_AND_SEARCH_DO_NOT_USE_VARIANTS {
    @Override
    List<ArchRule> createRules() {
      return List.of(
          noClasses()
              .that(resideIn(Set.of(ProjectModule.CHECK, ProjectModule.SIMULATOR)))
              .should(dependOnClass(Variant.class.getName())));
    }
  },
  NO_PACKAGE_CYCLES {
    @Override
    List<ArchRule> createRules() {
      return List.of(
          SlicesRuleDefinition.slices().matching("walsim.(**)").should().beFreeOfCycles());
    }
  },
  ONLY_REPLAY_PARSES_ARGUMENTS {
    @Override
    List<ArchRule> createRules() {
      return List.of(
          noClasses()
              .that(not(resideIn(Set.of(ProjectModule.REPLAY))))
              .should(dependOnClass("org.apache.commons.cli.*")));
    }
  },
  ONLY_REPLAY_PRINTS {
    @Override
    List<ArchRule> createRules() {
      return List.of(
          noClasses()
              .that(not(resideIn(Set.of(ProjectModule.REPLAY))))
              .should(
                  accessMember(
                      "java.lang.System#(out|err|console)|java.io.FileDescriptor#(out|err)|.*#printStackTrace")));
    }
  },
  ENGINE_CODE_DOES_NOT_CHOOSE_A_RUNTIME {
    @Override
    List<ArchRule> createRules() {
      return List.of(
          noClasses()
              .that(
                  resideIn(ProjectModule.SQL.collectVisibleModules())
                      .or(resideIn(Set.of(ProjectModule.STANDBY)))
                      .and(not(resideInAPackage(LIVE_RUNTIME))))
              .should()
              .dependOnClassesThat(resideInAPackage(LIVE_RUNTIME)));
    }
  },
  NO_SLEEPS {
    @Override
    List<ArchRule> createRules() {
      return forbidOutsidePlatformPackages(
          accessMember(
              "java.(lang.Thread|util.concurrent.TimeUnit)#(sleep|yield|timedWait|timedJoin)"));
    }
  },
  NO_THREADS {
    @Override
    List<ArchRule> createRules() {
      return forbidOutsidePlatformPackages(
          accessMember(
              "java.(lang.Thread|util.Timer)#<init>|java.util.concurrent.(Executors|ForkJoinPool|\\w*PoolExecutor)#.*|java.*#(\\w+Async|parallel\\w*)"));
    }
  },
  NO_SYSTEM_CLOCKS {
    @Override
    List<ArchRule> createRules() {
      return forbidOutsidePlatformPackages(
          accessMember(
              "java.lang.System#(nanoTime|currentTimeMillis)|java.time.*#(now|system\\w*)|java.util.(Date#<init>|Calendar#getInstance)"));
    }
  },
  NO_UNSEEDED_RANDOMNESS {
    @Override
    List<ArchRule> createRules() {
      return forbidOutsidePlatformPackages(
          dependOnClass("java.security.SecureRandom|java.util.concurrent.ThreadLocalRandom")
              .or(
                  accessMember(
                      "java.lang.(Strict)?Math#random|java.util.UUID#randomUUID|java.util.random.RandomGenerator#(of|getDefault)"))
              .or(
                  ArchConditions.callCodeUnitWhere(
                      describe(
                          "no seed is given",
                          call ->
                              call.getTarget()
                                  .getFullName()
                                  .matches(
                                      "java.util.((Splittable)?Random.<init>\\(\\)|Collections.shuffle\\(java.util.List\\))")))));
    }
  },
  NO_JDK_LOCKS {
    @Override
    List<ArchRule> createRules() {
      return forbidOutsidePlatformPackages(
          dependOnClass(
                  "java.util.concurrent.(locks.*|Semaphore|CountDownLatch|CyclicBarrier|Phaser|\\w*Blocking\\w+|SynchronousQueue)")
              .or(accessMember(".*#(wait|notify|notifyAll)|java.util.Collections#synchronized\\w+"))
              .or(ArchCondition.from(describe("synchronize", ArchitectureRule::usesMonitor))));
    }
  };

  private static final String LIVE_RUNTIME = "walsim.engine.runtime.live..";

  /** The packages that may use operating system threads, clocks and processes. */
  private static final List<String> PLATFORM_PACKAGES =
      List.of(
          "walsim.engine.runtime.live",
          "walsim.wal.queue",
          "walsim.wal.segment",
          "walsim.cluster.backup",
          "walsim.cli",
          "walsim.server.live",
          "walsim.server.wire",
          "walsim.failover",
          "walsim.live",
          "walsim.sim",
          "walsim.explore",
          "walsim.differential",
          "walsim.postgres");

  abstract List<ArchRule> createRules();

  /** Returns one line for each violation. */
  List<String> findViolations(JavaClasses classes) {
    return createRules().stream()
        .flatMap(part -> part.evaluate(classes).getFailureReport().getDetails().stream())
        .toList();
  }

  private static DescribedPredicate<JavaClass> resideIn(Set<ProjectModule> modules) {
    return resideInAnyPackage(ProjectModule.listPackagePatterns(modules));
  }

  private static List<ArchRule> forbidOutsidePlatformPackages(ArchCondition<JavaClass> condition) {
    return List.of(
        noClasses()
            .that()
            .resideOutsideOfPackages(
                PLATFORM_PACKAGES.stream().map(edge -> edge + "..").toArray(String[]::new))
            .should(condition));
  }

  private static ArchCondition<JavaClass> dependOnClass(String classPattern) {
    return ArchConditions.dependOnClassesThat(nameMatching(classPattern));
  }

  /** A call, method reference or field access whose {@code Owner#member} matches. */
  private static ArchCondition<JavaClass> accessMember(String pattern) {
    var members = Pattern.compile(pattern).asMatchPredicate();
    return ArchConditions.accessTargetWhere(
        describe(
            pattern,
            access -> members.test(access.getTargetOwner().getName() + "#" + access.getName())));
  }

  /** ArchUnit does not see synchronized blocks, so this reads the bytecode. */
  private static boolean usesMonitor(JavaClass type) {
    var found = new AtomicBoolean();
    var visitor =
        new ClassVisitor(Opcodes.ASM9) {
          @Override
          public MethodVisitor visitMethod(
              int flags, String name, String descriptor, String signature, String[] exceptions) {
            found.compareAndSet(false, (flags & Opcodes.ACC_SYNCHRONIZED) != 0);
            return new MethodVisitor(Opcodes.ASM9) {
              @Override
              public void visitInsn(int opcode) {
                found.compareAndSet(false, opcode == Opcodes.MONITORENTER);
              }
            };
          }
        };
    FileIo.run(() -> {
      try (InputStream in = type.getSource().orElseThrow().getUri().toURL().openStream()) {
        new ClassReader(in).accept(visitor, ClassReader.SKIP_DEBUG);
      }
    });
    return found.get();
  }
}
