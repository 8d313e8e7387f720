package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that answers an upload and hangs up, so that the rest of it meets a reset. */
class EarlyAnswerTest extends Fixture {
  /** The loops are held so that the reset is there before their next send. */
  private CompletableFuture<Response> answerAndReset(String answer, boolean streamed)
      throws Exception {
    Mock mock = mock();
    Request upload = Request.post(mock.url(), Body.of(new byte[16 * MIB]));
    HttpClient client = client().build();
    CompletableFuture<Response> response = streamed ? client.stream(upload) : client.send(upload);
    Wire wire = mock.accept();
    wire.readHead();
    return whileLoopsAreHeld(
        () -> {
          wire.send(answer).socket.setSoLinger(true, 0);
          wire.close();
          return response;
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itReachesTheCaller(boolean streamed) throws Exception {
    for (int i = 0; i < 20; i++) {
      Response response =
          get(
              answerAndReset(
                  "HTTP/1.1 413 No\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nbig\r\n0\r\n\r\n",
                  streamed));

      assertThat(response.status()).isEqualTo(413);
      assertThat(response.body().text()).isEqualTo("big");
    }
  }

  @Test
  void oneThatOnlyTheResetEndsIsNotTakenForWhole() throws Exception {
    for (int i = 0; i < 20; i++) {
      assertThat(failureOf(answerAndReset("HTTP/1.1 413 No\r\n\r\nhalf of", false)))
          .hasMessageContaining("ECONNRESET");
    }
  }
}
