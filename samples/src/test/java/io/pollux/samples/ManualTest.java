package io.pollux.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compiles every Java example of the README and the manual. */
class ManualTest {
  private static final Pattern EXAMPLE = Pattern.compile("(?ms)^```java\n(.*?)^```");

  /** What the examples take for granted. */
  private static final String SURROUNDINGS =
      """
    import io.pollux.core.*;
    import io.pollux.http.*;
    import io.pollux.http.websocket.*;
    import io.pollux.web.*;
      import io.pollux.scheduler.*;
      import java.awt.EventQueue;
      import java.io.*;
    import java.net.*;
    import java.nio.file.*;
    import java.time.*;
    import java.util.*;
    import java.util.concurrent.*;
    import io.pollux.core.Timer;

    class Examples {
      LoopGroup loops;
      EventLoop loop;
      InetSocketAddress address;
      Connection connection;
      HandlerFactory handlers;
      ServerTls tls;
        Scheduler scheduler;
        Target<String, String> target;
    """;

  @TempDir Path directory;

  static List<Path> pages() throws IOException {
    try (Stream<Path> manual = Files.list(Path.of("../docs"))) {
      return Stream.concat(Stream.of(Path.of("../README.md")), manual)
          .filter(page -> page.toString().endsWith(".md"))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void examplesCompileAndLinksLeadSomewhere(Path page) throws IOException {
    String text = Files.readString(page);
    String methods =
        EXAMPLE
            .matcher(text)
            .results()
            .map(it -> "void at%d() throws Exception {%n%s}%n".formatted(it.start(), it.group(1)))
            .collect(Collectors.joining());
    Path source =
        Files.writeString(directory.resolve("Examples.java"), SURROUNDINGS + methods + "}");
    ByteArrayOutputStream complaints = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, complaints, "-cp", "target/pollux-samples.jar", source.toString());
    assertThat(status).as(complaints.toString(UTF_8)).isZero();

    Pattern.compile("]\\(([^)#:]+)(#[^)]*)?\\)")
        .matcher(text)
        .results()
        .forEach(link -> assertThat(page.resolveSibling(link.group(1))).exists());
  }
}
