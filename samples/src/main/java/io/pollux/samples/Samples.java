package io.pollux.samples;

import static java.util.Objects.requireNonNull;

import io.pollux.samples.desktop.GlibEcho;
import io.pollux.samples.desktop.SwingChat;
import io.pollux.samples.flags.HostAndPort;
import io.pollux.samples.postgres.PgQuery;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point of the samples' jar. */
@Command(
    name = "run",
    description = "Runs a Pollux sample.",
    subcommands = {
      Echo.class,
      UdpEcho.class,
      Proxy.class,
      Kv.class,
      KvClient.class,
      PgQuery.class,
      Broker.class,
      Game.class,
      Http.class,
      HttpProxy.class,
      JdkHttp.class,
      Fetch.class,
      WsClient.class,
      Chat.class,
      SwingChat.class,
      GlibEcho.class,
      Ipc.class,
      Supervise.class
    })
public final class Samples {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Samples() {}

  public static void main(String[] args) {
    CommandLine commands = new CommandLine(new Samples());
    // The words of a command for the store may begin with a dash.
    requireNonNull(commands.getSubcommands().get("kv-client")).setStopAtPositional(true);
    System.exit(
        commands
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .registerConverter(InetSocketAddress.class, new HostAndPort())
            .setParameterExceptionHandler(
                (e, _) -> fail(e.getMessage() + " (try --help)", ExitCode.USAGE))
            .setExecutionExceptionHandler((e, _, _) -> fail(describe(e), ExitCode.SOFTWARE))
            .execute(args));
  }

  private static @Nullable String describe(Exception e) {
    return e instanceof ExecutionException && e.getCause() != null
        ? e.getCause().getMessage()
        : e.getMessage();
  }

  private static int fail(@Nullable String message, int exitCode) {
    System.err.println("error: " + message);
    return exitCode;
  }
}
