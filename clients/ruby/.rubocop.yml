AllCops:
  NewCops: enable
  SuggestExtensions: false
  TargetRubyVersion: 3.0

Metrics/AbcSize:
  Max: 25
  Exclude: ['test/**/*']

Metrics/ClassLength:
  Exclude: ['test/**/*']

Metrics/MethodLength:
  Max: 15
  Exclude: ['lib/generators/**/templates/*', 'test/**/*']

Metrics/ParameterLists:
  CountKeywordArgs: false

Style/Documentation:
  Exclude: ['test/**/*']
