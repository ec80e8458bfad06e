package dev.silt;

/**
 * What a scan read, and what it skipped and why.
 *
 * @param filesOpened the files whose footers were read
 * @param pagesRead the data pages that were decompressed, in all columns
 * @param pagesSkippedByIndex the pages of the filtered columns that the page index ruled out
 */
public record ScanReport(
    long rows,
    long filesOpened,
    long filesSkippedByPartition,
    long filesSkippedByStatistics,
    long rowGroupsRead,
    long rowGroupsSkippedByStatistics,
    long rowGroupsSkippedByBloomFilter,
    long pagesRead,
    long pagesSkippedByIndex) {}
