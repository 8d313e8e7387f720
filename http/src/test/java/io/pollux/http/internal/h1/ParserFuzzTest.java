package io.pollux.http.internal.h1;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.pollux.testing.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Damaged and random input, grown from the examples of {@link ParserTest}. */
class ParserFuzzTest {
  @TempDir Path directory;

  @Test
  void damagedMessagesAreReadAlikeWhereverTheyAreCut() {
    List<byte[]> examples = ParserTest.examples();
    byte[] telling = ParserTest.bytes("~ \t:;,0\"");
    for (int seed = 0; seed < 20_000; seed++) {
      Random random = new Random(seed);
      byte[] wire = examples.get(random.nextInt(examples.size())).clone();
      for (int i = random.nextInt(3); i >= 0; i--) {
        wire[random.nextInt(wire.length)] =
            random.nextBoolean()
                ? telling[random.nextInt(telling.length)]
                : (byte) random.nextInt();
      }
      assertThatCode(() -> Parsing.fuzzerTestOneInput(wire))
          .as("seed %d", seed)
          .doesNotThrowAnyException();
    }
  }

  @Test
  void jazzerFindsNothing() throws Exception {
    Path corpus = Files.createDirectory(directory.resolve("corpus"));
    for (byte[] example : ParserTest.examples()) {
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
            "--target_class=" + Parsing.class.getName(),
            "--instrumentation_includes=io.pollux.**",
            "--custom_hook_includes=io.pollux.**", // hooking the whole JDK is most of its start
            "-seed=1",
            "-max_len=512",
            "-max_total_time=5",
            corpus.toString());
    try (Tool jazzer = new Tool(directory, command)) {
      assertThat(jazzer.finish()).containsPattern("Done \\d+ runs");
    }
  }
}
