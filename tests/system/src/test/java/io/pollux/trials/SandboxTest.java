package io.pollux.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.testing.LeakCheck;
import io.pollux.testing.Program;
import io.pollux.testing.Tool;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SandboxTest {
  private static final String SERVER = "http --port 0 --threads 1";

  @RegisterExtension final LeakCheck leaks = new LeakCheck();
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"refuse", "kill"})
  void servesUnderAFilterAgainstIoUringAndNanosecondWaits(String verdict) throws Exception {
    String metrics =
        assertServes(
            Launchers.command(directory, "sandbox", List.of(verdict), Program.command(SERVER)));
    assertThat(metrics).contains("path=\"plain\",reason=\"a seccomp filter is in force\"");
  }

  @Test
  void insistingOnTheRingThereGivesOneClearLine() throws Exception {
    Program server =
        leaks.closeLater(
            new Program(
                Launchers.command(
                    directory,
                    "sandbox",
                    List.of("refuse"),
                    Program.command("-Dpollux.io=batched " + SERVER))));
    assertThat(server.awaitExit()).isOne();
    assertThat(server.errors).singleElement().asString().contains("try auto", "EPERM");
  }

  @Test
  void servesWithNowhereToWrite() throws Exception {
    Tool.assumeNamespaces(directory);
    List<String> command = Program.command(SERVER);
    command.addAll(
        0,
        List.of(
            "unshare",
            "-rm",
            "sh",
            "-ec",
            """
        for place in / /tmp /var/tmp /dev/shm "$PWD"; do mount -o remount,bind,ro "$(findmnt -no TARGET -T "$place" | tail -n 1)"; done
        for place in /tmp /var/tmp /dev/shm "$PWD"; do if [ -w "$place" ]; then echo "$place is writable"; exit 1; fi; done
        exec "$@"
        """,
            "sh"));
    assertServes(command);
  }

  /** Returns the server's metrics. */
  private String assertServes(List<String> command) throws Exception {
    Program server = leaks.closeLater(new Program(command));
    String curl = "curl --noproxy * -sSf http://127.0.0.1:" + server.awaitPort();
    assertThat(Tool.run(directory, curl + "/delay?ms=20")).isEqualTo("waited 20 ms");
    String metrics = Tool.run(directory, curl + "/metrics");
    server.terminate();
    assertThat(server.awaitExit()).isEqualTo(128 + 15);
    assertThat(server.errors).isEmpty();
    return metrics;
  }
}
