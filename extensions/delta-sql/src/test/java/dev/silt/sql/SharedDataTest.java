package dev.silt.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.silt.SharedFiles;
import dev.silt.log.SiltConfig;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("shared")
class SharedDataTest extends SqlFixture {
  @ParameterizedTest
  @CsvSource({
    "lending_club/loans_2011, 4999, 74",
    "lending_club/loans_mixed, 2000, 151",
    "lending_club/loan_risks, 14705, 4",
    "retail_org/sales_orders, 4074, 8",
    "retail_org/products, 98, 7",
    "instacart/departments, 21, 2",
    "instacart/products, 49688, 4",
    "instacart/order_products/order_products__train.csv, 107205, 4",
    "instacart/order_products/order_products__prior.csv, 10000, 4",
    "salesforce/accounts, 13, 60"
  })
  void everyFileLoadsWithNoOptions(String path, long rows, int columns) {
    assertThat(
            CopyInto.creating(
                    sql.location("t"),
                    SharedFiles.path("data/" + path).toString(),
                    SiltConfig.defaults())
                .execute()
                .rowsLoaded())
        .isEqualTo(rows);
    assertThat(table("t").schema().size()).isEqualTo(columns);
  }

  @Test
  void theAccountsScriptGivesItsFiguresAndLoadsOnce() throws IOException {
    String script = Files.readString(SharedFiles.path("pipelines/accounts.sql"));
    sql.set("input", SharedFiles.path("data").toString());
    for (int time = 0; time < 2; time++) {
      assertThat(run(script))
          .isEqualTo(
              "[Cold,Channel,980,000,000.00] [Hot,Direct,5,739,000,000.00] [Warm,Direct,850,000,000.00]");
      assertThat(table("accounts").version()).isEqualTo(1);
      assertThat(table("accounts").scan().count()).isEqualTo(13);
    }
  }
}
