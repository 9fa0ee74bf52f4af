# Written by `make generate`; change its source in hack/codegen/ or operator/onelane/api/.
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: workflowruns.onelane.dev
kind: ValidatingAdmissionPolicy
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - onelane.dev
      apiVersions:
      - '*'
      resources:
      - workflowruns
      operations:
      - CREATE
      - UPDATE
  variables:
  - name: own
    expression: 'request.operation == ''CREATE'' && has(object.spec.concurrency) ? [object.spec.concurrency] : []'
  - name: grouped
    expression: 'request.operation == ''CREATE'' && has(object.spec.jobs) ? object.spec.jobs.filter(id, has(object.spec.jobs[id].concurrency))
      : []'
  validations:
  - expression: '!variables.own.exists(c, type(c) == map && c.filter(key, !(key in ["group", "queue", "namespace", "cancelInProgress",
      "cancel-in-progress", "cancel_in_progress"])).size() > 0)'
    messageExpression: 'variables.own.map(c, ''spec.concurrency'' + ''.'' + c.filter(key, !(key in ["group", "queue", "namespace",
      "cancelInProgress", "cancel-in-progress", "cancel_in_progress"]))[0] + '': unknown key; use group, queue, cancelInProgress
      and namespace'')[0]'
  - expression: variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type(c) == map && c.filter(key,
      !(key in ["group", "queue", "namespace", "cancelInProgress", "cancel-in-progress", "cancel_in_progress"])).size() >
      0)).size() == 0
    messageExpression: 'variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type(c) == map && c.filter(key,
      !(key in ["group", "queue", "namespace", "cancelInProgress", "cancel-in-progress", "cancel_in_progress"])).size() >
      0)).map(id, [object.spec.jobs[id].concurrency].map(c, ''spec.jobs.'' + id + ''.concurrency'' + ''.'' + c.filter(key,
      !(key in ["group", "queue", "namespace", "cancelInProgress", "cancel-in-progress", "cancel_in_progress"]))[0] + '':
      unknown key; use group, queue, cancelInProgress and namespace''))[0][0]'
  - expression: '!variables.own.exists(c, type(c) == map && c.filter(key, key in ["cancelInProgress", "cancel-in-progress",
      "cancel_in_progress"]).size() > 1)'
    messageExpression: 'variables.own.map(c, ''spec.concurrency'' + '': cancelInProgress is spelled twice'')[0]'
  - expression: variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type(c) == map && c.filter(key,
      key in ["cancelInProgress", "cancel-in-progress", "cancel_in_progress"]).size() > 1)).size() == 0
    messageExpression: 'variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type(c) == map && c.filter(key,
      key in ["cancelInProgress", "cancel-in-progress", "cancel_in_progress"]).size() > 1)).map(id, [object.spec.jobs[id].concurrency].map(c,
      ''spec.jobs.'' + id + ''.concurrency'' + '': cancelInProgress is spelled twice''))[0][0]'
  - expression: '!variables.own.exists(c, type((type(c) == map ? c.group : c)) == string && (type(c) == map ? c.group : c).trim()
      == '''')'
    messageExpression: 'variables.own.map(c, ''spec.concurrency'' + ''.group: the group is empty'')[0]'
  - expression: 'variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type((type(c) == map ? c.group
      : c)) == string && (type(c) == map ? c.group : c).trim() == '''')).size() == 0'
    messageExpression: 'variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type((type(c) == map ? c.group
      : c)) == string && (type(c) == map ? c.group : c).trim() == '''')).map(id, [object.spec.jobs[id].concurrency].map(c,
      ''spec.jobs.'' + id + ''.concurrency'' + ''.group: the group is empty''))[0][0]'
  - expression: '!variables.own.exists(c, type((type(c) == map ? c.group : c)) == string && (type(c) == map ? c.group : c).matches(r"(?i)\$\{\{(([^}'']|''[^'']*'')*[(,!=<>&|\[])?\s*\.?secrets[^-\w]"))'
    messageExpression: 'variables.own.map(c, ''spec.concurrency'' + ''.group: a group is stored and listed, so it cannot read
      secrets'')[0]'
  - expression: 'variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type((type(c) == map ? c.group
      : c)) == string && (type(c) == map ? c.group : c).matches(r"(?i)\$\{\{(([^}'']|''[^'']*'')*[(,!=<>&|\[])?\s*\.?secrets[^-\w]"))).size()
      == 0'
    messageExpression: 'variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type((type(c) == map ? c.group
      : c)) == string && (type(c) == map ? c.group : c).matches(r"(?i)\$\{\{(([^}'']|''[^'']*'')*[(,!=<>&|\[])?\s*\.?secrets[^-\w]"))).map(id,
      [object.spec.jobs[id].concurrency].map(c, ''spec.jobs.'' + id + ''.concurrency'' + ''.group: a group is stored and listed,
      so it cannot read secrets''))[0][0]'
  - expression: '!variables.own.exists(c, type(c) == map && has(c.queue) && c.queue != ''single'' && ["cancelInProgress",
      "cancel-in-progress", "cancel_in_progress"].exists(key, key in c && (c[key] == true || c[key] == ''true'')))'
    messageExpression: 'variables.own.map(c, ''spec.concurrency'' + ''.cancelInProgress: it cannot be true with queue: max
      or none'')[0]'
  - expression: variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type(c) == map && has(c.queue) &&
      c.queue != 'single' && ["cancelInProgress", "cancel-in-progress", "cancel_in_progress"].exists(key, key in c && (c[key]
      == true || c[key] == 'true')))).size() == 0
    messageExpression: 'variables.grouped.filter(id, [object.spec.jobs[id].concurrency].exists(c, type(c) == map && has(c.queue)
      && c.queue != ''single'' && ["cancelInProgress", "cancel-in-progress", "cancel_in_progress"].exists(key, key in c &&
      (c[key] == true || c[key] == ''true'')))).map(id, [object.spec.jobs[id].concurrency].map(c, ''spec.jobs.'' + id + ''.concurrency''
      + ''.cancelInProgress: it cannot be true with queue: max or none''))[0][0]'
  - expression: object.metadata.?annotations[?'onelane.dev/cancel'].orValue('false').lowerAscii() in ["true", "force", "abandon",
      "false"] || (oldObject != null && oldObject.metadata.?annotations[?'onelane.dev/cancel'].orValue('false').lowerAscii()
      == object.metadata.?annotations[?'onelane.dev/cancel'].orValue('false').lowerAscii())
    message: 'metadata.annotations[onelane.dev/cancel]: use one of true, force, abandon'
---
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: workflowruns.onelane.dev
kind: ValidatingAdmissionPolicyBinding
spec:
  policyName: workflowruns.onelane.dev
  validationActions:
  - Deny
