version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
breaking:
  use:
    - FILE
  # Ecotone 0.1 named no Go or Java package. Remove these when released.binpb has them.
  except:
    - FILE_SAME_GO_PACKAGE
    - FILE_SAME_JAVA_PACKAGE
