package io.pollux.web;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Response;
import io.pollux.http.Router;
import io.pollux.testing.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormsTest extends Fixture {
  private static final Forms.Handler DESCRIBE =
      (_, form) -> {
        StringBuilder parts = new StringBuilder();
        for (Part part = form.next(); part != null; part = form.next()) {
          parts.append("[%s|%s|%s]".formatted(part.name(), part.fileName(), part.text()));
        }
        return Response.text(parts.toString());
      };

  private String post(HttpHandler handler, FormData form) throws Exception {
    return get(client.send(form.postTo(url(serve(handler))))).body().text();
  }

  @Test
  void curlsFormsAreRead() throws Exception {
    Files.writeString(directory.resolve("a.txt"), "ends in CR\r");
    String curl = "curl --noproxy * -sS " + url(serve(Forms.handler(DESCRIBE)));

    assertThat(Tool.run(directory, curl + " -F a=1 -F f=@a.txt;filename=\"a;b=c.txt\""))
        .isEqualTo("[a|null|1][f|a;b=c.txt|ends in CR\r]");
    assertThat(Tool.run(directory, curl + " -d a=%2B+b&&flag&a=100%"))
        .isEqualTo("[a|null|+ b][flag|null|][a|null|100%]");
    assertThat(Tool.run(directory, curl + " --json {}")).startsWith("415");
    assertThat(Tool.run(directory, curl + " -d a=%E9")).contains("400", "not UTF-8");
  }

  @Test
  void aClientsFormArrivesAsItWasMade() throws Exception {
    FormData form = new FormData().field("a&b", "é=\r\n");
    assertThat(post(Forms.handler(DESCRIBE), form)).isEqualTo("[a&b|null|é=\r\n]");

    form.file("f", "é\"\r\nX: y", new byte[] {'1'}, "text/plain")
        .file("g", Files.writeString(directory.resolve("g.txt"), "2"), "text/plain")
        .file("h", "", new byte[0], "a/b");

    assertThat(post(Forms.handler(DESCRIBE), form))
        .isEqualTo("[a&b|null|é=\r\n][f|é\"\r\nX: y|1][g|g.txt|2][h||]");
    assertThat(post(it -> Response.text("" + Forms.fields(it).keySet()), form)).isEqualTo("[a&b]");
  }

  @ParameterizedTest
  @CsvSource({
    "2, 5, 12, [a|",
    "1, 5, 12, maxParts (1)",
    "2, 4, 12, maxPartBytes (4)",
    "2, 5, 11, maxMemoryBytes (11)"
  })
  void eachLimitIsExactAndNamed(int parts, int partBytes, int memoryBytes, String answer)
      throws Exception {
    FormLimits limits =
        FormLimits.builder()
            .maxParts(parts)
            .maxPartBytes(partBytes)
            .maxMemoryBytes(memoryBytes)
            .build();
    FormData form = new FormData().field("a", "12345").field("b", "12345");

    assertThat(post(Forms.handler(limits, DESCRIBE), form)).contains(answer);
    assertThat(post(Forms.handler(limits, DESCRIBE), form.multipart())).contains(answer);
  }

  @Test
  void aPartThatFailsLeavesNoFileAndAMissingFieldIsABadRequest() throws Exception {
    Path file = directory.resolve("upload");
    HttpServer server =
        serve(
            new Router()
                .post("/field", it -> Response.text(Forms.field(it, "a") + Forms.field(it, "b")))
                .post(
                    "/",
                    Forms.handler(
                        FormLimits.builder().maxPartBytes(50_000).build(),
                        (_, form) -> {
                          Part part = form.next();
                          return Response.text(part.saveTo(file) + " of " + part.contentType());
                        })));
    assertThat(
            get(client.send(
                    new FormData().file("f", "f", new byte[50_001], "a/b").postTo(url(server))))
                .status())
        .isEqualTo(413);
    assertThat(file).doesNotExist();
    assertThat(
            get(client.send(new FormData().file("f", "f", new byte[7], "a/b").postTo(url(server))))
                .body()
                .text())
        .isEqualTo("7 of a/b");
    assertThat(file).hasSize(7);
    assertThat(
            get(client.send(
                    new FormData().field("a", "1").field("b", "2").postTo(url(server) + "/field")))
                .body()
                .text())
        .isEqualTo("12");
    assertThat(
            get(client.send(new FormData().field("a", "1").postTo(url(server) + "/field")))
                .body()
                .text())
        .contains("400", "no field b");
  }
}
