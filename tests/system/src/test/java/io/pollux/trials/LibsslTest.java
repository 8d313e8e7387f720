package io.pollux.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.testing.Checkout;
import io.pollux.testing.LeakCheck;
import io.pollux.testing.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A library that is missing, old or shadowed is refused at the start, or does no harm. */
class LibsslTest {
  @RegisterExtension final LeakCheck leaks = new LeakCheck();
  @TempDir Path directory;

  private Tool serve(String variable, String library) throws Exception {
    Tool.makeCertificate(directory);
    return leaks.closeLater(
        new Tool(
            directory,
            List.of(
                "env",
                variable,
                System.getProperty("java.home") + "/bin/java",
                "-Dpollux.tls=openssl",
                "-Dpollux.libssl=" + library,
                "-jar",
                Checkout.file("samples/target/pollux-samples.jar").toString(),
                "http",
                "--port",
                "0",
                "--tls-cert",
                "cert.pem",
                "--tls-key",
                "key.pem")));
  }

  private String compile(String source) throws Exception {
    Files.writeString(directory.resolve("fake.c"), source);
    Tool.run(directory, "cc -shared -fPIC -o fake.so fake.c");
    return directory.resolve("fake.so").toString();
  }

  @ParameterizedTest
  @CsvSource({
    "'', cannot be loaded",
    "int other;, lacks OpenSSL_version_num",
    "long OpenSSL_version_num() { return 0x1010117f; }, its version is 0x1010117f",
    "long OpenSSL_version_num() { return 0x30000000; }, lacks OPENSSL_init_ssl",
    "long OpenSSL_version_num() { return 0x40000010; }, lacks OPENSSL_init_ssl"
  })
  void aWrongLibraryIsNamed(String source, String cause) throws Exception {
    Tool server = serve("A=1", source.isEmpty() ? "libmissing.so" : compile(source));
    server.await(cause);
    assertThat(server.process.waitFor()).isOne();
  }

  @Test
  void anotherLibraryWithSomeOfItsNamesIsNotCalled() throws Exception {
    String fake =
        compile(
            "void abort(); void SSL_new() { abort(); } void SSL_read() { abort(); } void SSL_CTX_new() { abort(); }");
    String port = serve("LD_PRELOAD=" + fake, "libssl.so.3").await("listening on .*:(\\d+)\n");
    assertThat(
            Tool.run(
                directory,
                "curl --noproxy * -4sS --cacert cert.pem https://localhost:" + port + "/plaintext"))
        .isEqualTo("Hello, World!");
  }
}
