package io.pollux.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.http.internal.HttpDate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No validator outlives its content, and browsers ask again unless a file is marked immutable. */
class FileCachingTest extends Fixture {
  private static void release(Path file, String text, int bytes, String date) throws IOException {
    Files.writeString(file, text.repeat(bytes));
    Files.setLastModifiedTime(file, FileTime.from(Instant.parse(date + "T00:00:00Z")));
  }

  @ParameterizedTest
  @CsvSource({"1970-01-01,10", "1980-02-01,10", "2020-01-01,10", "1980-02-01,5000000"})
  void aChangedFileWithTheSameSizeAndDateHasANewTag(String date, int bytes) throws Exception {
    Path page = directory.resolve("index.html");
    release(page, "1", bytes, date);
    Wire wire = open(StaticFiles.under(directory));
    String tag = wire.ask(head("GET /")).fields().get("ETag");
    assertThat(wire.ask(head("GET /", "If-None-Match: " + tag)).status()).isEqualTo(304);

    release(page, "2", bytes, date);

    String fixedDate = HttpDate.format(Files.getLastModifiedTime(page).toInstant());
    for (String condition : List.of("If-None-Match: " + tag, "If-Modified-Since: " + fixedDate)) {
      Wire.Message changed = wire.ask(head("GET /", condition));
      assertThat(changed.status()).as(condition).isEqualTo(200);
      assertThat(changed.body().charAt(0)).isEqualTo('2');
    }
    assertThat(wire.ask(head("GET /", "If-Range: " + fixedDate, "Range: bytes=0-0")).status())
        .isEqualTo(200);
  }

  @Test
  void aFileInAJarHasATagAndNoDate() throws Exception {
    Wire wire = open(StaticFiles.onClassPath("org/assertj/core/api"));
    String since = "If-Modified-Since: " + HttpDate.format(Instant.now());

    Wire.Message message = wire.ask(head("GET /Assert.class", since));

    assertThat(message.status()).isEqualTo(200);
    assertThat(message.fields()).containsKey("ETag").doesNotContainKey("Last-Modified");
  }

  @Test
  void browsersAskAgainByDefault() throws Exception {
    Files.writeString(directory.resolve("index.html"), "home");
    Wire wire = open(new Router().files("/", directory));

    Map<String, String> fields = wire.ask(head("GET /")).fields();

    assertThat(fields).containsEntry("Cache-Control", "no-cache");
    assertThat(wire.ask(head("GET /", "If-None-Match: " + fields.get("ETag"))).fields())
        .containsEntry("Cache-Control", "no-cache");
  }

  @Test
  void onlyTheFilesThatAreMarkedAreImmutable() throws Exception {
    Files.writeString(directory.resolve("index.html"), "home");
    Files.writeString(Files.createDirectory(directory.resolve("assets")).resolve("a-1.js"), "1");
    Wire wire =
        open(
            StaticFiles.under(directory)
                .withFallback("index.html")
                .withImmutable(path -> path.startsWith("assets/")));

    assertThat(wire.ask(head("GET /assets/a-1.js")).fields())
        .containsEntry("Cache-Control", "max-age=31536000, immutable");
    assertThat(wire.ask(head("GET /assets/page")).fields())
        .containsEntry("Cache-Control", "no-cache");
    assertThat(wire.ask(head("GET /assets/a-2.js")).fields()).doesNotContainKey("Cache-Control");
  }
}
