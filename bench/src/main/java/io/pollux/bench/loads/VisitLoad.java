package io.pollux.bench.loads;

import io.pollux.core.ClientTls;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.EventLoop;
import io.pollux.core.Trust;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.function.Supplier;

/** Clients that connect, have one echo and leave, over and over. */
public record VisitLoad(Supplier<ConnectionOptions> options, int clients) implements Load {
  /** Each makes a full handshake, since new settings know no session. */
  public static VisitLoad withTls(Path certificate, int clients) throws IOException {
    ClientTls.Builder tls =
        ClientTls.builder()
            .trust(Trust.fromPem(certificate))
            .parameters(it -> it.setNamedGroups(new String[] {"x25519"}))
            .handshakeExecutor(Runnable::run);
    return new VisitLoad(() -> ConnectionOptions.of(tls.build()), clients);
  }

  @Override
  public void start(EventLoop loop, InetSocketAddress server, Tally tally) {
    for (int i = 0; i < clients; i++) {
      visit(loop, server, tally);
    }
  }

  @Override
  public boolean canPause() {
    return false;
  }

  private void visit(EventLoop loop, InetSocketAddress server, Tally tally) {
    long start = System.nanoTime();
    var _ =
        loop.connect(
                server,
                options.get(),
                connection -> {
                  connection.write("x");
                  return input -> {
                    input.skip(1);
                    tally.reply(System.nanoTime() - start);
                    connection.abort();
                    visit(loop, server, tally);
                  };
                })
            .whenComplete((_, failure) -> tally.fail(failure));
  }
}
