package io.pollux.samples;

import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.testing.LeakCheck;
import io.pollux.testing.Program;
import io.pollux.testing.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The pg-query sample, against a real PostgreSQL that asks for TLS and SCRAM. */
class PostgresTest {
  @RegisterExtension final LeakCheck leaks = new LeakCheck();
  @TempDir Path directory;

  @Test
  void statementsShareOneConnectionAndEveryFailureIsNamed() throws Exception {
    String server = "pg-query --to localhost:" + startPostgres() + " --user app ";
    String ca = " --ca " + directory.resolve("cert.pem");
    String login = server + "--password sesame" + ca;

    assertThat(
            query(
                login,
                "CREATE TEMP TABLE t (n int, s text)",
                "BEGIN",
                "INSERT INTO t VALUES (1, 'one'), (2, NULL)",
                "SELECT * FROM t ORDER BY n",
                "ROLLBACK",
                "DO $$ BEGIN RAISE NOTICE 'hello'; END $$",
                "SELECT count(*) FROM t",
                "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"))
        .isEqualTo("1\tone\n2\t\n0\nt\n");
    assertThat(query(login, "SELECT generate_series(1, 100000)"))
        .hasLineCount(100_000)
        .endsWith("\n100000\n");

    Program.assertFails(login + " SELEKT", "syntax error");
    Program.assertFails(
        server + "--password wrong" + ca + " SELECT", "password authentication failed");
    Program.assertFails(server + "--password sesame SELECT", "no encryption");
    Path other = Files.createDirectory(directory.resolve("other"));
    Tool.makeCertificate(other);
    Program.assertFails(
        server + "--password sesame --ca " + other.resolve("cert.pem") + " SELECT",
        "TLS handshake failed");
  }

  private String query(String words, String... statements) throws Exception {
    List<String> command = Program.command(words);
    command.addAll(List.of(statements));
    return Tool.run(directory, command);
  }

  private int startPostgres() throws Exception {
    Tool.assumeInstalled("pg_conftool");
    Path programs;
    try (Stream<Path> versions = Files.list(Path.of("/usr/lib/postgresql"))) {
      programs = versions.findAny().orElseThrow().resolve("bin");
    }
    Tool.makeCertificate(directory);
    Files.writeString(directory.resolve("password"), "sesame");
    Files.writeString(directory.resolve("access"), "hostssl all all all scram-sha-256\n");
    String run = programs + "/";
    if (System.getProperty("user.name").equals("root")) { // which PostgreSQL refuses
      Tool.run(directory, "chown -R nobody .");
      run = "setpriv --reuid nobody --regid nogroup --clear-groups " + run;
    }
    Tool.run(
        directory,
        run
            + "initdb -D data -U app -E UTF8 --locale C --no-sync -A scram-sha-256 --pwfile password");
    int port = RedisTest.freePort();
    Tool postgres =
        leaks.closeLater(
            new Tool(
                directory,
                run
                    + "postgres -D data -F -l -h 127.0.0.1 -p %d -c unix_socket_directories= -c hba_file=access -c ssl_cert_file=../cert.pem -c ssl_key_file=../key.pem"
                        .formatted(port)));
    leaks.closeLater(
        () -> {
          postgres.process.destroy();
          postgres.process.waitFor();
        });
    postgres.await("ready to accept connections");
    return port;
  }
}
