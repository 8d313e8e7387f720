import com.sun.net.httpserver.spi.HttpServerProvider;
import io.pollux.httpserver.PolluxServerProvider;
import org.jspecify.annotations.NullMarked;

/**
 * Runs programs that were written for {@code com.sun.net.httpserver} on Pollux.
 *
 * @provides HttpServerProvider
 */
@NullMarked
module io.pollux.httpserver {
  requires transitive jdk.httpserver;
  requires io.pollux.http;
  requires static org.jspecify;

  exports io.pollux.httpserver;

  provides HttpServerProvider with
      PolluxServerProvider;
}
