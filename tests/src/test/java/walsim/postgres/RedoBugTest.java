package walsim.postgres;

import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeModel;
import java.lang.constant.ClassDesc;
import org.junit.jupiter.api.Test;
import walsim.cli.Main;
import walsim.engine.page.PageEdits;

/** An unexpected exception in redo is an internal error, and is never attributed to the WAL. */
class RedoBugTest {
  /** Defines its own copy of walsim's classes, in which {@link PageEdits#apply} always throws. */
  private static final class FaultInjectingClassLoader extends ClassLoader {
    FaultInjectingClassLoader() {
      super(RedoBugTest.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!name.startsWith("walsim.")) {
        return super.loadClass(name, resolve);
      }
      synchronized (getClassLoadingLock(name)) {
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : findClass(name);
      }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
        if (in == null) {
          throw new ClassNotFoundException(name);
        }
        byte[] original = in.readAllBytes();
        byte[] bytes = name.equals(PageEdits.class.getName()) ? injectFault(original) : original;
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }

    private static byte[] injectFault(byte[] classBytes) {
      ClassDesc exception = ClassDesc.of(ArrayIndexOutOfBoundsException.class.getName());
      return ClassFile.of()
          .transformClass(
              ClassFile.of().parse(classBytes),
              ClassTransform.transformingMethods(
                  method -> method.methodName().equalsString("apply"),
                  (builder, element) -> {
                    if (element instanceof CodeModel) {
                      builder.withCode(code ->
                          code.new_(exception)
                              .dup()
                              .invokespecial(exception, INIT_NAME, MTD_void)
                              .athrow());
                    } else {
                      builder.with(element);
                    }
                  }));
    }
  }

  @Test
  void exceptionInRedoGivesExitCode3AndTheRecordLsn() throws ReflectiveOperationException {
    var walDirectory = new RecordedWalFixture(15).getWalDirectory();
    var errorOutput = new ByteArrayOutputStream();

    Object exitCode =
        new FaultInjectingClassLoader()
            .loadClass(Main.class.getName())
            .getMethod("execute", String[].class, OutputStream.class, OutputStream.class)
            .invoke(
                null,
                new String[] {"replay", walDirectory.toString()},
                OutputStream.nullOutputStream(),
                errorOutput);

    assertThat(exitCode).isEqualTo(3);
    assertThat(errorOutput.toString(UTF_8))
        .containsPattern(
            "internal error while the record at \\p{XDigit}+/\\p{XDigit}+ was replayed")
        .contains(ArrayIndexOutOfBoundsException.class.getName())
        .doesNotContain("cannot be replayed");
  }
}
