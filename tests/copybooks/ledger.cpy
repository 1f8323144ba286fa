000100* A made-up ledger: a header, then postings with their splits.    LEDGER
000200 01  LEDGER-RECORD.                                               LEDGER
000300     05  REC-TYPE            PIC X.                               LEDGER
000400     05  HEADER-DATA.                                             LEDGER
000500         10  BRANCH          PIC X(8).                            LEDGER
000600         10  POSTINGS        PIC 9(4) COMP.                       LEDGER
000700         10  FILLER          PIC X(13).                           LEDGER
000800     05  POSTING-DATA REDEFINES HEADER-DATA.                      LEDGER
000900         10  PAYEE           PIC X(6).                            LEDGER
001000         10  SIDE            PIC X.                               LEDGER
001100             88  IS-CREDIT   VALUE 'C'.                           LEDGER
001200             88  IS-DEBIT    VALUE 'D'.                           LEDGER
001300         10  AMOUNT          PIC S9(5)V99 COMP-3.                 LEDGER
001400         10  FEE             PIC S9V9.                            LEDGER
001500         10  SPLIT-COUNT     PIC 9.                               LEDGER
001600         10  SPLIT           PIC S9(3)V99 COMP-3                  LEDGER
001700             OCCURS 0 TO 3 TIMES DEPENDING ON SPLIT-COUNT.        LEDGER
