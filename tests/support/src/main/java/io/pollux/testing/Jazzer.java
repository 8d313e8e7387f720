package io.pollux.testing;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs the coverage-guided fuzzer, which must be on the class path, for a few seconds. */
public final class Jazzer {
  /** Its start alone takes 15 seconds of a processor, beside another test on a small machine. */
  private static final int PATIENCE_SECONDS = 35;

  private Jazzer() {}

  /** Fails if the {@code fuzzerTestOneInput} of {@code target} throws. */
  public static void run(Path directory, Class<?> target, List<byte[]> examples) throws Exception {
    Path corpus = Files.createDirectory(directory.resolve("corpus"));
    for (byte[] example : examples) {
      Files.write(Files.createTempFile(corpus, "", ""), example);
    }
    List<String> command =
        List.of(
            System.getProperty("java.home") + "/bin/java",
            "--enable-native-access=ALL-UNNAMED",
            "-XX:+EnableDynamicAgentLoading",
            "-XX:TieredStopAtLevel=1", // its start is one long run of cold code
            "-cp",
            System.getProperty("java.class.path"),
            "com.code_intelligence.jazzer.Jazzer",
            "--target_class=" + target.getName(),
            "--instrumentation_includes=io.pollux.**",
            "--custom_hook_includes=io.pollux.**", // hooking the whole JDK is most of its start
            "-seed=1",
            "-max_len=512",
            "-max_total_time=5",
            corpus.toString());
    try (Tool jazzer = new Tool(directory, command)) {
      jazzer.process.waitFor(PATIENCE_SECONDS, SECONDS);
      assertThat(jazzer.finish()).containsPattern("Done \\d+ runs");
    }
  }
}
