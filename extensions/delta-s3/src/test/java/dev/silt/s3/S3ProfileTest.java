package dev.silt.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.silt.Jvms;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;

/** Each kind of profile for which the SDK loads another of its modules, against a stand-in. */
class S3ProfileTest {
  private static final String NEVER = "2999-01-01T00:00:00Z";
  private static final String ROLE = "arn:aws:iam::000000000000:role/r";
  private static final String PORTAL = "https://portal.invalid/start";

  @TempDir Path home;

  @Test
  void allKindsGiveCredentials() throws IOException, NoSuchAlgorithmException {
    write("token", "not-a-real-token");
    write(
        ".aws/config",
        """
        [profile keys]
        aws_access_key_id = keys
        aws_secret_access_key = not-a-real-secret
        [profile sso]
        sso_session = work
        sso_account_id = 000000000000
        sso_role_name = r
        [sso-session work]
        sso_region = us-east-1
        sso_start_url = PORTAL
        [profile old-sso]
        sso_start_url = PORTAL
        sso_region = us-east-1
        sso_account_id = 000000000000
        sso_role_name = r
        [profile role]
        role_arn = ROLE
        source_profile = keys
        [profile web]
        role_arn = ROLE
        web_identity_token_file = TOKEN
        [profile login]
        login_session = ROLE
        """
            .replace("PORTAL", PORTAL)
            .replace("ROLE", ROLE)
            .replace("TOKEN", home.resolve("token").toString()));
    String token = "{'accessToken': 'not-a-real-token', 'expiresAt': '" + NEVER + "'}";
    write(".aws/sso/cache/" + digest("SHA-1", "work") + ".json", token);
    write(".aws/sso/cache/" + digest("SHA-1", PORTAL) + ".json", token);
    write(
        ".aws/login/cache/" + digest("SHA-256", ROLE) + ".json",
        """
        {'accessToken': {'accessKeyId': 'login', 'secretAccessKey': 's', 'sessionToken': 't',
          'accountId': '000000000000', 'expiresAt': 'NEVER'}, 'tokenType': 'aws_sigv4',
          'refreshToken': 'r', 'idToken': 'i', 'clientId': 'c', 'dpopKey': 'k'}
        """
            .replace("NEVER", NEVER));

    HttpServer services =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    services.createContext("/", S3ProfileTest::answer);
    services.start();
    try {
      ProcessBuilder program =
          Jvms.of(
              S3ProfileTest.class.getName(), Jvms.QUICK, "sso", "old-sso", "role", "web", "login");
      program.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
      program
          .environment()
          .putAll(
              Map.of(
                  "HOME",
                  home.toString(),
                  "AWS_REGION",
                  "us-east-1",
                  "AWS_EC2_METADATA_DISABLED",
                  "true",
                  "AWS_ENDPOINT_URL",
                  "http://127.0.0.1:" + services.getAddress().getPort()));
      assertThat(new String(program.start().getInputStream().readAllBytes(), UTF_8).lines())
          .containsSequence("sso", "sso", "AssumeRole", "AssumeRoleWithWebIdentity", "login");
    } finally {
      services.stop(0);
    }
  }

  public static void main(String[] profiles) {
    for (String profile : profiles) {
      try (ProfileCredentialsProvider provider = ProfileCredentialsProvider.create(profile)) {
        System.out.println(provider.resolveCredentials().accessKeyId());
      }
    }
  }

  /** Answers as SSO or STS, with a key that tells which call it was. */
  private static void answer(HttpExchange exchange) throws IOException {
    String action =
        new String(exchange.getRequestBody().readAllBytes(), UTF_8)
            .replaceFirst(".*Action=(\\w+).*", "$1");
    String answer =
        action.isEmpty()
            ? "{'roleCredentials': {'accessKeyId': 'sso', 'secretAccessKey': 's', 'sessionToken': 't', 'expiration': 32000000000000}}"
            : "<@Response><@Result><Credentials><AccessKeyId>@</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>%s</Expiration></Credentials></@Result></@Response>"
                .formatted(NEVER);
    byte[] body = answer.replace("@", action).replace('\'', '"').getBytes(UTF_8);
    exchange.sendResponseHeaders(200, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(home.resolve(name).getParent());
    Files.writeString(home.resolve(name), text.replace('\'', '"'));
  }

  private static String digest(String algorithm, String text) throws NoSuchAlgorithmException {
    return HexFormat.of()
        .formatHex(MessageDigest.getInstance(algorithm).digest(text.getBytes(UTF_8)));
  }
}
