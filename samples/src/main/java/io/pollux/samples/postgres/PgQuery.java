package io.pollux.samples.postgres;

import static java.util.Objects.requireNonNull;

import io.pollux.core.ClientTls;
import io.pollux.core.Trust;
import io.pollux.scheduler.PinnedConnection;
import io.pollux.scheduler.Pollux;
import io.pollux.scheduler.Protocol;
import io.pollux.scheduler.Target;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * A database client: a login that starts TLS, replies of many messages, and a pinned connection.
 */
@Command(name = "pg-query", description = "Runs SQL statements on one connection to PostgreSQL.")
public final class PgQuery implements Callable<Integer> {
  @Option(names = "--to", required = true, paramLabel = "HOST:PORT", description = "The server.")
  @Nullable InetSocketAddress server;

  @Option(names = "--user", required = true, paramLabel = "NAME", description = "Who logs in.")
  String user = "";

  @Option(
      names = "--password",
      required = true,
      paramLabel = "TEXT",
      description = "Their password.")
  String password = "";

  @Option(
      names = "--ca",
      paramLabel = "FILE",
      description = "Use TLS, and trust these PEM certificates.")
  @Nullable Path authorities;

  @Parameters(arity = "1..*", paramLabel = "SQL", description = "The statements.")
  List<String> statements = List.of();

  @Override
  public Integer call() throws Exception {
    ClientTls tls = authorities == null ? null : ClientTls.trusting(Trust.fromPem(authorities));
    Protocol<List<PgMessage>, String> postgres =
        Protocol.of(PgMessage.Frames::new)
            .withLogin(new PgLogin(user, password, tls))
            .<PgMessage, String>map(message -> message, sql -> PgMessage.of('Q', sql + "\0"))
            .gatheredUntil(message -> message.type() == 'Z' || message.type() == 'G');
    Target<List<PgMessage>, String> database =
        Pollux.scheduler().client(postgres).target(requireNonNull(server));

    // Closing it without a release ends any transaction that is left open.
    try (PinnedConnection<List<PgMessage>, String> connection = database.pin().get()) {
      for (String sql : statements) {
        for (PgMessage message : connection.request(sql).get()) {
          switch (message.orThrow().type()) {
            case 'D' -> printRow(ByteBuffer.wrap(message.body()));
            case 'd' -> System.out.writeBytes(message.body());
            case 'G' -> throw new IOException("COPY FROM STDIN is not supported");
            default -> {}
          }
        }
      }
    }
    return 0;
  }

  /** A null is printed as nothing, as psql does. */
  private static void printRow(ByteBuffer row) {
    for (int left = row.getShort(); left > 0; left--) {
      byte[] value = new byte[Math.max(0, row.getInt())];
      row.get(value);
      System.out.writeBytes(value);
      System.out.print(left > 1 ? "\t" : "");
    }
    System.out.println();
  }
}
