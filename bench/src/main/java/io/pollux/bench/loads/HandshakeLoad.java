package io.pollux.bench.loads;

import io.pollux.core.ClientTls;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.EventLoop;
import io.pollux.core.Trust;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;

/** Clients that shake hands, have one echo and leave, over and over. None resumes a session. */
public record HandshakeLoad(Path certificate, int clients) implements Load {
  @Override
  public void start(EventLoop loop, InetSocketAddress server, Tally tally) throws IOException {
    ClientTls.Builder tls =
        ClientTls.builder()
            .trust(Trust.fromPem(certificate))
            .parameters(it -> it.setNamedGroups(new String[] {"x25519"}))
            .handshakeExecutor(Runnable::run);
    for (int i = 0; i < clients; i++) {
      new Visitor(loop, server, tls, tally).visit();
    }
  }

  @Override
  public boolean canPause() {
    return false;
  }

  private record Visitor(
      EventLoop loop, InetSocketAddress server, ClientTls.Builder tls, Tally tally) {
    void visit() {
      long start = System.nanoTime();
      ConnectionOptions options = ConnectionOptions.of(tls.build()); // a new one knows no session
      var _ =
          loop.connect(
                  server,
                  options,
                  connection -> {
                    connection.write("x");
                    return input -> {
                      input.skip(1);
                      tally.reply(System.nanoTime() - start);
                      connection.abort();
                      visit();
                    };
                  })
              .whenComplete((_, failure) -> tally.fail(failure));
    }
  }
}
