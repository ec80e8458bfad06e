package dev.silt.peers;

import dev.silt.DeltaTable;

/** A whole program that reads a table and prints its number of rows, to time a JVM's start. */
public final class ColdRead {
  private ColdRead() {}

  public static void main(String[] arguments) {
    System.out.print(DeltaTable.open(arguments[0]).scan().toList().size());
  }
}
