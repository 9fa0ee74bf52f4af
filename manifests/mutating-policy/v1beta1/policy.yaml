# Written by `make generate`; change its source in hack/codegen/ or operator/onelane/api/.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: jobs.onelane.dev
spec:
  reinvocationPolicy: IfNeeded
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: 'object.spec.template.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''onelane.dev/concurrency'')
        ? [] : has(object.spec.template.spec.schedulingGates) ? [JSONPatch{op: ''add'', path: ''/spec/template/spec/schedulingGates/-'',
        value: {''name'': ''onelane.dev/concurrency''}}] : [JSONPatch{op: ''add'', path: ''/spec/template/spec/schedulingGates'',
        value: [{''name'': ''onelane.dev/concurrency''}]}]'
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - batch
      apiVersions:
      - v1
      scope: Namespaced
      resources:
      - jobs
      operations:
      - CREATE
    objectSelector:
      matchExpressions:
      - key: onelane.dev/concurrency
        operator: Exists
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: jobs.onelane.dev
spec:
  policyName: jobs.onelane.dev
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: cronjobs.onelane.dev
spec:
  reinvocationPolicy: IfNeeded
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: 'has(object.metadata.annotations) ? [JSONPatch{op: ''add'', path: ''/metadata/annotations/onelane.dev~1jobs-get-the-gate'',
        value: ''true''}] : [JSONPatch{op: ''add'', path: ''/metadata/annotations'', value: {''onelane.dev/jobs-get-the-gate'':
        ''true''}}]'
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
    - apiGroups:
      - batch
      apiVersions:
      - v1
      scope: Namespaced
      resources:
      - cronjobs
      operations:
      - CREATE
      - UPDATE
  matchConditions:
  - name: label-alone
    expression: (object.spec.jobTemplate.?metadata.?labels[?'onelane.dev/concurrency'].hasValue() && !object.spec.jobTemplate.spec.template.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == 'onelane.dev/concurrency'))
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: cronjobs.onelane.dev
spec:
  policyName: cronjobs.onelane.dev
